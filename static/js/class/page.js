/** The Class page, for the owner of a classroom: the join link, the students and their hand-ins. */
/** @import { Classroom, Handin, Student } from "../api/classroom.js" */
import { getClassroom, renewJoinLink } from "../api/classroom.js";
import { home, isLoopback, linkOf } from "../api/identity.js";
import { everything, sleep } from "../api/rest.js";
import { byteSize, count, counted } from "../logic/format.js";
import { Store } from "../store.js";
import { alertLine, attempt, block } from "../ui/blocks.js";
import { confirmAction, copyable } from "../ui/dialog.js";
import { h, setText } from "../ui/dom.js";
import { handinsBlock } from "./handins.js";
import { studentsBlock } from "./students.js";

/** @typedef {{classroom: Classroom, students: Student[], handins: Handin[]}} State */
/** @typedef {(store: Store<State>, refresh: () => Promise<void>) => HTMLElement} Block */

const REFRESH_MS = 3000;
const ONLY_HERE =
  "This link opens on this computer only. For students on others, start the server with --host 0.0.0.0. In a container or behind a proxy, give it --public-url.";

/** @param {Student[]} students */
const tally = (students) => String(students.map(({ id, handins }) => handins && id + handins));

/**
 * Hand-ins are many and long, so they are fetched again only when someone's count has changed.
 * @type {(known?: State) => Promise<State>}
 */
async function fetchState(known) {
  const [classroom, students] = await Promise.all([getClassroom(), everything("workspaces")]);
  students.sort((a, b) => a.name.localeCompare(b.name));
  const same = known && tally(known.students) === tally(students);
  return { classroom, students, handins: same ? known.handins : await everything("handins") };
}

export async function open() {
  const store = new Store(await fetchState());
  const alert = alertLine();
  let turn = 0;
  /** @param {State} [known] */
  async function refresh(known) {
    const mine = ++turn;
    const state = await fetchState(known);
    if (mine === turn) store.set(state);
  }
  async function keepFresh() {
    for (;;) {
      await sleep(REFRESH_MS);
      if (!document.hidden) await attempt(alert, null, () => refresh(store.state));
    }
  }
  keepFresh();
  const blocks = [joinBlock, studentsBlock, handinsBlock].map((each) => each(store, refresh));
  return { content: h("div", { class: "document class" }, alert, ...blocks), tools: [] };
}

/** @type {Block} */
function joinBlock(store, refresh) {
  const link = copyable("Join link", "Whoever opens it gives a name, and gets a workspace.", "", 1);
  const shares = h("p", { class: "hint" });
  store.watch(["classroom"], ({ classroom: { join_token, limits } }) => {
    setText(link.box, linkOf(join_token));
    const studies = `${count(limits.student_studies)} ${limits.student_studies === 1 ? "study" : "studies"}`;
    setText(
      shares,
      `Up to ${counted(limits.max_students, "student")} can join. Each may run ${counted(limits.student_running, "session")} and ${studies} at once, and store ${byteSize(limits.student_bytes)}.`,
    );
  });
  const ask = () =>
    confirmAction({
      title: "Replace the join link?",
      words: ["Nobody can join by the old link any more. Students who have joined stay."],
      verb: "Replace",
      act: () => renewJoinLink().then(() => refresh()),
    });
  const renew = h("button", { click: ask }, "New join link…");
  const reach = alertLine();
  if (isLoopback(home())) setText(reach, ONLY_HERE);
  return block("Class", { tools: [renew] }, link.element, reach, shares);
}
