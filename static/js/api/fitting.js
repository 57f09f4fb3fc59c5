/** The calls about datasets, auto-fits and models. */
/** @import { Autofit, Cell, Dataset, Model, Plane, Prediction, Profile, Suggestions } from "./fitting-types.js" */
/** @import { Settings } from "./types.js" */
import { pathOf, post, request } from "./rest.js";
import { withRoom } from "./room.js";

/** @type {(file: File, options?: Settings) => Promise<Dataset>} */
export function uploadTable(file, options = {}) {
  const given = Object.entries(options).filter(([, value]) => value !== null);
  const query = new URLSearchParams([["name", file.name.slice(-255)], ...given]);
  return request(`datasets?${query}`, { method: "POST", body: file });
}

/** @type {(id: string) => Promise<Dataset>} */
export const getDataset = (id) => request(pathOf("datasets", id));

/** @type {(id: string, options: Settings) => Promise<Dataset>} */
export const correctDataset = (id, options) =>
  request(pathOf("datasets", id), {
    method: "PATCH",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(options),
  });

/** @type {(id: string, offset: number, limit: number) => Promise<{rows: Cell[][]}>} */
export const getRows = (id, offset, limit) =>
  request(`${pathOf("datasets", id)}/rows?offset=${offset}&limit=${limit}`);

/** @type {(id: string, limit: number) => Promise<{cells: string[][]}>} */
export const getLines = (id, limit) => request(`${pathOf("datasets", id)}/lines?limit=${limit}`);

/** @type {(id: string, targets: string[]) => Promise<Suggestions>} */
export const getSuggestions = (id, targets) =>
  request(
    `${pathOf("datasets", id)}/suggestions?${new URLSearchParams(targets.map((name) => ["target", name]))}`,
  );

/** @type {(settings: Settings) => Promise<Autofit>} */
export const startAutofit = (settings) =>
  withRoom("studies", () => post("studies", { kind: "autofit", ...settings }));

/** @type {(id: string, wait?: number) => Promise<Autofit>} */
export const getAutofit = (id, wait = 0) => request(`${pathOf("studies", id)}?wait=${wait}`);

/** @type {(id: string) => Promise<Autofit>} */
export const stopAutofit = (id) => post(`${pathOf("studies", id)}/stop`);

/** @type {(id: string, row: number) => Promise<Model>} */
export const keepRow = (id, row) => post(`${pathOf("studies", id)}/model`, { row });

/** @type {(file: File) => Promise<Model>} */
export const uploadModel = (file) => request("models", { method: "POST", body: file });

/** @type {(session: string, name: string) => Promise<Model>} */
export const freezeSession = (session, name) =>
  post(`${pathOf("sessions", session)}/model`, { name });

/** @type {(id: string) => Promise<Model>} */
export const getModel = (id) => request(pathOf("models", id));

/** @type {(id: string) => Promise<unknown>} */
export const getReport = (id) => request(`${pathOf("models", id)}/report`);

/** @type {(id: string, row: Cell[], interval: number) => Promise<Prediction>} */
export async function predictRow(id, row, interval) {
  const found = await post(`${pathOf("models", id)}/predict`, { inputs: [row], interval });
  const [outputs, extrapolated] = [found.outputs[0], found.extrapolated[0]];
  return { outputs, extrapolated, lower: found.lower?.[0], upper: found.upper?.[0] };
}

/** @type {(id: string, body: {at: Cell[] | null, interval: number, points: number}) => Promise<Profile>} */
export const getProfile = (id, body) => post(`${pathOf("models", id)}/profile`, body);

/** @type {(id: string, body: {axes: string[], at: Cell[] | null, points: number}) => Promise<Plane>} */
export const getPlane = (id, body) => post(`${pathOf("models", id)}/surface`, body);

/** @type {(id: string, body: Settings) => Promise<Prediction & {inputs: Cell[]}>} */
export const optimise = (id, body) => post(`${pathOf("models", id)}/optimise`, body);
