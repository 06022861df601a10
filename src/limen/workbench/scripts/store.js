// The browser's own store, in which the work and the dropped files outlive the page and the server.

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function open() {
  const request = indexedDB.open("limen");
  request.onupgradeneeded = () => request.result.createObjectStore("kept");
  return done(request);
}

let database = null;
const memory = new Map(); // so that the page works on where the browser keeps nothing

export async function openStore() {
  database = await open().catch(() => null);
}

const shelf = (mode) => database.transaction("kept", mode).objectStore("kept");

export async function get(key) {
  return memory.get(key) ?? (database ? done(shelf("readonly").get(key)) : undefined);
}

/** Gives whether it was kept. It is committed at once, since the page may be about to close. */
export function put(key, value) {
  memory.set(key, value);
  if (!database) return Promise.resolve(false);
  const { transaction } = shelf("readwrite").put(value, key);
  transaction.commit();
  return new Promise((resolve) => {
    transaction.oncomplete = () => resolve(true);
    transaction.onabort = () => resolve(false);
  });
}

/** Drop every entry whose key fails the test. */
export async function keepOnly(test) {
  if (!database) return;
  for (const key of await done(shelf("readonly").getAllKeys())) {
    if (!test(key)) shelf("readwrite").delete(key);
  }
}
