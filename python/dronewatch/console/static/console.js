// The server draws everything. This fetches the parts that change, and sends the forms to the API.

// In milliseconds. Only the health must come this soon, since a large history's timeline takes longer.
const LOST_AFTER = 2000;
const REST = 2; // times as long as a part took, so that no page keeps the server busy
const NOT_YET = 202, AGAIN_AFTER = 1000; // for a part that is fetched once, but is still being made
const xsrf = document.querySelector("meta[name=xsrf]").content;
const [lost, notice, health] = ["lost", "notice", "health"].map((id) => document.getElementById(id));
const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));
let heardAt = new Date();

class Refusal extends Error {}

async function ask(address, options) {
  const answer = await fetch(address, options);
  if (!answer.ok) throw new Refusal((await answer.json()).error);
  return answer;
}

function explain(error) {
  return error instanceof Refusal ? error.message : "The console does not answer.";
}

async function show(part, text) {
  const next = document.createElement("div");
  next.innerHTML = text;
  // Or the waterfall would blink while its picture is unpacked.
  await Promise.allSettled([...next.querySelectorAll("img")].map((image) => image.decode()));
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  part.replaceChildren(...next.childNodes);
  part.querySelectorAll("[data-part]").forEach(follow);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// A part that changed under a finger or a selection would lose the click or the text.
function isInUse(part) {
  const selection = getSelection();
  const isHeld = document.getElementById(part.dataset.heldBy)?.checked;
  const isRead = part.id === "events" && !selection.isCollapsed && part.contains(selection.anchorNode);
  return isHeld || isRead || part.matches(":active");
}

function setLost(error) {
  if (!error) heardAt = new Date();
  else lost.textContent = `No contact since ${heardAt.toLocaleTimeString()}, so this page is out of date. ${explain(error)}`;
  lost.hidden = !error;
  document.body.classList.toggle("stale", Boolean(error));
}

async function follow(part) {
  let every = Number(part.dataset.every);
  let shown;
  do {
    const began = performance.now();
    try {
      if (!every || !document.hidden) {
        const signal = part === health ? AbortSignal.timeout(LOST_AFTER) : undefined;
        const answer = await ask(part.dataset.part, { signal });
        const text = await answer.text();
        if (text !== shown && !isInUse(part)) await show(part, (shown = text));
        if (!part.dataset.every) every = answer.status === NOT_YET || text !== shown ? AGAIN_AFTER : 0;
        if (part === health) setLost(null);
      }
    } catch (error) {
      if (part === health) setLost(error);
      else if (!every || error instanceof Refusal) part.textContent = shown = explain(error);
    }
    const took = performance.now() - began;
    await sleep(part === health ? every : Math.max(every - took, REST * took));
  } while (every);
}

async function submit(event) {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    const answer = await ask(form.dataset.post, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-XSRF-Token": xsrf },
      body: JSON.stringify(Object.fromEntries(new FormData(form, event.submitter))),
    });
    sessionStorage.changed = await answer.text();
    location.reload();
  } catch (error) {
    form.querySelector("output").textContent = explain(error);
    form.ariaBusy = null;
  }
}

function offerUndo() {
  if (!sessionStorage.changed) return;
  const { version, change } = JSON.parse(sessionStorage.changed);
  delete sessionStorage.changed;
  if (!version) return;
  notice.querySelector("bdi").textContent = change;
  notice.elements.version.value = version - 1;
  notice.elements.current.value = version;
  notice.hidden = false;
  // Not its button, where a second Enter would undo what the first did.
  notice.focus({ preventScroll: true });
}

// The cookie has taken the token's place, and the address may be copied.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
document.addEventListener("submit", submit);
document.querySelectorAll("[data-part]").forEach(follow);
offerUndo();
