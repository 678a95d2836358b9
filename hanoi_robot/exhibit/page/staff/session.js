// A member of staff's session, which lives in this page's memory only.

import { request } from "../api.js";
import { goTo, page, send, update, updateLocal } from "../store.js";

/** The tabs whose data comes from the route of the same name. */
export const FETCHED_TABS = ["settings", "figures", "drift"];

const UNTICKED = { holding: false, aimIsRight: false };

let isFetching = false;
let isStale = false;

/** Call a route under /staff with the session's token. Return the answer, or null if refused. */
export const sendAsStaff = (method, path, body) =>
  send(method, `/staff/${path}`, { body, token: page.staff.token });

/** Fetch a picture from a route under /staff, and return it as a data URL, or throw. */
export async function fetchPicture(path) {
  const reader = new FileReader();
  reader.readAsDataURL(await request("GET", `/staff/${path}`, { token: page.staff.token }));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return reader.result;
}

/** Store fetched data with the session, unless the fetch failed or staff have signed out. */
export function keepStaffData(name, value) {
  if (value && page.staff) update({ staff: { ...page.staff, [name]: value } });
}

/** Open a session with a PIN, unless the person has left the staff's screen meanwhile. */
export async function signIn(pin) {
  const session = await send("POST", "/staff/session", { body: { pin } });
  if (!session || page.screen !== "staff") return;
  update({ staff: session, message: null, local: {} });
  refreshStaffData();
}

/** End any staff session, and show the home screen. */
export function signOutAndGoHome() {
  if (page.staff) {
    // If the server cannot be reached, the session lapses by itself.
    request("DELETE", "/staff/session", { token: page.staff.token }).catch(() => {});
    update({ staff: null });
  }
  goTo("home");
}

/** Return a string that changes whenever the steps, the actions or the fault do. */
const situationKey = (status) => JSON.stringify([status?.needs, status?.actions, status?.fault]);

/** Fetch the status and the open tab's data, one at a time, so no old answer follows a new one. */
export async function refreshStaffData() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  while (isStale && page.staff) {
    isStale = false;
    const status = await sendAsStaff("GET", "status");
    // A person's word is for the situation in which they gave it.
    if (situationKey(status) !== situationKey(page.staff?.status)) updateLocal(UNTICKED);
    keepStaffData("status", status);
    const { tab } = page.local;
    if (page.staff && FETCHED_TABS.includes(tab)) keepStaffData(tab, await sendAsStaff("GET", tab));
  }
  isFetching = false;
}

/** Send a staff action and refresh the status. Return whether the server accepted it. */
export async function performAction(method, path, body) {
  update({ message: null, local: { ...page.local, ...UNTICKED } });
  const answer = await sendAsStaff(method, path, body);
  await refreshStaffData();
  return Boolean(answer);
}
