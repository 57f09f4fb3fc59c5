/** What this browser remembers of a student: their seed, their place and their answers. */
/** @import { Handin } from "../api/classroom.js" */
import { isStudent, me } from "../api/identity.js";
import { lasting } from "../ui/storage.js";

/**
 * @typedef {object} Answer
 * @property {string} given The chosen words, or what was typed.
 * @property {boolean} [checked]
 * @property {boolean} [revealed]
 */

/**
 * @typedef {object} Progress
 * @property {string} [step] The last one open.
 * @property {string[]} done Steps answered, or read if they have no question.
 * @property {Record<string, Answer>} answers By the question's id.
 */

const { load, save } = lasting;
const SEEDS = 99_999;

/** @type {(lesson: string) => Progress} */
export const progressOf = (lesson) => ({ done: [], answers: {}, ...load(`lesson:${lesson}`) });

/** @type {(lesson: string, change: (progress: Progress) => Partial<Progress>) => void} */
export function record(lesson, change) {
  const progress = progressOf(lesson);
  save(`lesson:${lesson}`, { ...progress, ...change(progress) });
}

/**
 * Take back the answers that this browser lacks, or the next hand-in would leave them blank.
 * @param {Handin} handin
 */
export function recover({ lesson, answers: sent }) {
  record(lesson, ({ answers }) => {
    const given = sent.flatMap(({ step, answer }) => (answer ? [[step, { given: answer }]] : []));
    return { answers: { ...Object.fromEntries(given), ...answers } };
  });
}

/** @returns {number} Short enough to read out, and the same in every lesson. */
export function ownSeed() {
  // Drawn from the workspace's random id, it is the same on every computer.
  if (isStudent()) {
    const codes = Array.from(me.workspace?.id ?? "", (letter) => letter.charCodeAt(0));
    return 1 + codes.reduce((sum, code) => (sum * 131 + code) % SEEDS, 0);
  }
  if (!load("lesson-seed")) save("lesson-seed", 1 + Math.floor(Math.random() * SEEDS));
  return load("lesson-seed");
}
