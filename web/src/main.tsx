import { render } from "preact";
import { App } from "./app";
import { watchForSecret } from "./net/secret";

watchForSecret();
const root = document.getElementById("app");
if (root) render(<App />, root);
