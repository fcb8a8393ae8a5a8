// Starts the viewer.
import { render } from "preact";
import { App } from "./app.js";

const container = document.createElement("div");
document.body.append(container);
render(<App />, container);
