// Posts forms with the page's key, and keeps the live parts current. Every piece of HTML that is
// put into the page here was rendered, and escaped, by the server.
"use strict";

const KEY = "hushgate-key";
const POLL_MILLIS = 500;
// A key press or click that was already on its way must not answer a question that just appeared.
const ARMING_MILLIS = 700;

const GONE = `<p class="notice">Hushgate has stopped or restarted, so this page is out of date.
  Run <code>hushgate console</code> in a terminal to open it again.</p>`;

const byId = (id) => document.getElementById(id);
const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

function textElement(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

// What has not changed is left alone, so that focus stays and a screen reader is not disturbed.
function fill(target, html) {
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html });
  if (fresh.innerHTML !== target.innerHTML) target.replaceChildren(fresh.content);
}

async function post(form, submitter) {
  if (form.ariaBusy === "true") return;
  const target = byId(form.dataset.into);
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.getAttribute("action"), {
      method: "POST",
      headers: { "X-Hushgate-Key": localStorage.getItem(KEY) ?? "" },
      body: new URLSearchParams(new FormData(form, submitter)),
    });
    const body = await response.text();
    if (response.status === 401) location.reload();
    else if (response.ok || response.headers.get("Content-Type")?.startsWith("text/html")) fill(target, body);
    else target.replaceChildren(textElement("p", "notice", body));
    if (response.ok && "clears" in form.dataset) form.reset();
  } catch {
    target.replaceChildren(textElement("p", "notice", "Hushgate did not answer. Is it still running?"));
  } finally {
    form.ariaBusy = "false";
  }
}

const shown = { parts: {}, transcript: [] };

// Only what changed is replaced, so that focus and half-typed words stay.
function showPart(id, html) {
  const element = byId(id);
  if (!element || shown.parts[id] === html) return;
  shown.parts[id] = html;
  if (element.contains(document.activeElement)) byId("content").focus({ preventScroll: true });
  element.innerHTML = html;
  if (id === "question" && html) {
    byId("reaction").replaceChildren();
    const controls = element.querySelector("fieldset");
    pause(ARMING_MILLIS).then(() => (controls.disabled = false));
  }
}

// Lines leave at the top and arrive at the bottom. A screen reader then reads only the new ones.
function showTranscript(list, lines) {
  while (shown.transcript.some((line, index) => line !== lines[index])) {
    shown.transcript.shift();
    list.firstElementChild.remove();
  }
  list.insertAdjacentHTML("beforeend", lines.slice(shown.transcript.length).join(""));
  shown.transcript = lines;
}

function show(live) {
  const list = byId("transcript");
  const scroller = list?.parentElement;
  const following = list && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  for (const [id, html] of Object.entries(live.parts)) showPart(id, html);
  if (list) showTranscript(list, live.transcript);
  if (following) scroller.scrollTop = scroller.scrollHeight;
}

async function follow() {
  const title = document.title;
  let query = "";
  for (; ; await pause(POLL_MILLIS)) {
    try {
      const response = await fetch(`live${query}`);
      if (response.status === 401) return location.reload();
      showPart("gone", "");
      if (response.status === 204) continue;
      const live = await response.json();
      query = `?revision=${live.revision}`;
      document.title = live.asking ? `Question · ${title}` : title;
      show(live);
    } catch {
      query = "";
      showPart("state", '<span class="state">Not running</span>');
      showPart("question", "");
      showPart("gone", GONE);
    }
  }
}

const { key, next } = document.body.dataset;
if (key) {
  localStorage.setItem(KEY, key);
  location.replace(next);
} else {
  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.into) return;
    event.preventDefault();
    post(event.target, event.submitter);
  });
  document.querySelectorAll("form[data-on-load]").forEach((form) => post(form));
  for (const form of document.querySelectorAll("form[data-every]")) {
    setInterval(() => document.hidden || post(form), form.dataset.every * 1000);
  }
  follow();
}
