/** One line that says how the run is going, and offers the next step. */
/** @import { Driver } from "../driver.js" */
/** @import { Complaint, Panel, State } from "../state.js" */
import { isLocked } from "../../logic/locks.js";
import { h, setText } from "../../ui/dom.js";

/**
 * @param {State} state
 * @param {Driver} driver
 * @returns {Complaint & {tone: "plain" | "news" | "trouble"}}
 */
function noticeOf(
  { connection, complaint, status, current, locked, past, hidden, readOnly },
  driver,
) {
  if (connection === "offline") {
    return {
      tone: "trouble",
      text: "The connection to the server is lost. The Lab will pick up where it left off.",
    };
  }
  if (complaint) return { tone: "trouble", ...complaint };
  if (readOnly) {
    const news = past === null ? status.message : "This is a past epoch.";
    return { tone: "news", text: `${readOnly} ${news ?? ""}` };
  }
  if (past !== null) {
    return {
      tone: "news",
      text: "This is a past epoch. Change the trainer or a weight to branch off here.",
    };
  }
  const { message, advice, diagnosis, stop_reason, state, epoch } = status;
  // Its message says to raise the limit, which takes the stop rules' panel.
  const atFixedEnd = stop_reason === "epochs" && !diagnosis && hidden.includes("stop");
  if (message && !atFixedEnd) {
    return {
      tone: diagnosis || stop_reason === "diverged" ? "trouble" : "news",
      text: message,
      remedy:
        advice && !isLocked(locked, "trainer")
          ? { label: advice.label, act: () => driver.takeAdvice(advice) }
          : undefined,
    };
  }
  const gains = Object.keys(current.trainer).some((name) => name.startsWith("gain"));
  const hints = {
    queued: "Waiting for the server to have room for this run.",
    running:
      isLocked(locked, "trainer") || hidden.includes("trainer")
        ? "Learning. Space pauses."
        : `${gains ? "Drag a gain" : "Change the trainer"} while it learns: the run carries on from the same weights.`,
    paused: epoch
      ? "Paused. Space plays, → steps one epoch, and ← looks back."
      : "Press Play, and watch the model bend towards its target.",
    finished: "Finished.",
  };
  return { tone: "plain", text: hints[state] };
}

/** @type {Panel} */
export function noticePanel(store, driver) {
  const text = h("p", { role: "status" });
  const button = h("button", {
    class: "primary",
    click: () => noticeOf(store.state, driver).remedy?.act(),
  });
  const element = h("div", { class: "notice" }, text, button);
  store.watch(["connection", "complaint", "status", "current", "past"], (state) => {
    const notice = noticeOf(state, driver);
    setText(text, notice.text);
    setText(button, notice.remedy?.label ?? "");
    button.toggleAttribute("hidden", !notice.remedy);
    if (element.dataset.tone !== notice.tone) element.dataset.tone = notice.tone;
  });
  return element;
}
