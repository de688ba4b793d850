// The buttons of the live page.

import { element } from "./dom.js";

export class SteeringBar {
  node = element("nav", { class: "controls", "aria-label": "Steering" });
  /** @type {{control: HTMLButtonElement, states: string[]}[]} */
  #buttons = [];
  #tell;

  /**
   * @param {Start} run
   * @param {(message: string) => void} tell Hears why a command was refused, and nothing when the next is given.
   */
  constructor({ mode, can_save: canSave }, tell) {
    this.#tell = tell;
    const going = ["paused", "running", "scoring"];
    this.#offer("pause", "Pause", ["running", "scoring"]);
    this.#offer("resume", "Resume", ["paused"]);
    this.#offer("step", "Step by", ["paused"], { name: "count", min: 1, value: 1 });
    this.#offer("until", "Run to step", going, { name: "step", min: 1, value: "" });
    if (mode === "bounded") this.#offer("bound", "Set the bound to", going, { name: "value", min: 0, value: "" });
    if (canSave) this.#offer("save", "Save a checkpoint", going);
  }

  /**
   * @param {string} command
   * @param {string} label
   * @param {string[]} states In which it can be given.
   * @param {{name: string, min: number, value: number | string}} [number]
   */
  #offer(command, label, states, number) {
    const control = element("button", { id: command }, label);
    const field = number && element("input", { ...number, type: "number", required: "", "aria-label": label });
    const form = element("form", {}, control, " ", field ?? "");
    form.onsubmit = event => {
      event.preventDefault();
      if (control.ariaDisabled !== "true") this.#send(field ? `${command}?${field.name}=${field.valueAsNumber}` : command);
    };
    this.node.append(form);
    this.#buttons.push({ control, states });
  }

  /** @param {string} target */
  async #send(target) {
    this.#tell("");
    const reply = await fetch(target, { method: "POST" }).catch(() => undefined);
    if (!reply?.ok) this.#tell(await reply?.text() ?? "The run does not answer.");
  }

  /** @param {string} state */
  showState(state) {
    // A button that was really disabled would lose the keyboard's focus at every step.
    this.#buttons.forEach(({ control, states }) => (control.ariaDisabled = String(!states.includes(state))));
  }
}
