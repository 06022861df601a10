// Edits that outlive a reload. A sandboxed or full store keeps nothing, and the page works on.

export function recall(key) {
  try {
    return key ? JSON.parse(localStorage.getItem(`limen:${key}`)) : null;
  } catch {
    return null;
  }
}

export function remember(key, value) {
  if (!key) return;
  try {
    if (value) localStorage.setItem(`limen:${key}`, JSON.stringify(value));
    else localStorage.removeItem(`limen:${key}`);
  } catch {
    // With nowhere to keep the edits, the browser asks before it drops them.
    window.onbeforeunload = value ? (event) => event.preventDefault() : null;
  }
}
