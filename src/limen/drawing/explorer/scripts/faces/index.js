// A face shows a machine in its natural form, such as a picture to paint or a text to type.
//
// To add one, write a module in this folder that exports a record, and list it here:
//
//   suits(session)  whether to use it. Python can name a face and give it data, with
//                   `contents(..., face={"name": "board", ...})`; that is `session.data.face`.
//   make(session)   its element. It reads `session.row`, `session.outputs` and `session.now.values`
//                   on the event "values", and calls `session.set`, `load`, `move` or `type`.
//   replaces        the usual panels that it stands for: "inputs", "stepping", "answer", "view".
//
// The first face that suits is used. Its style goes in styles/faces.css.

import { pixels } from "./pixels.js";
import { text } from "./text.js";

export const FACES = [text, pixels];
