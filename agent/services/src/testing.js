#!/usr/bin/env node
// Stands in for osascript in tests: runs the real scripts, against apps whose state is in apps.json.
const fs = require("fs");
const file = require("path").join(require("path").dirname(process.argv[1]), "apps.json");
const state = JSON.parse(fs.readFileSync(file, "utf8"));

const got = (record) => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, () => value]));
const meets = (item, test) =>
  Object.entries(test).every(([key, wanted]) => {
    if (key === "_and") return wanted.every((part) => meets(item, part));
    if (key === "_or") return wanted.some((part) => meets(item, part));
    if (wanted._contains !== undefined) return item[key].toLowerCase().includes(wanted._contains.toLowerCase());
    return wanted._greaterThan !== undefined ? new Date(item[key]) > wanted._greaterThan : item[key] === wanted;
  });
// A specifier gives its elements when called, and a property of each when that is.
const many = (items, one = got) =>
  new Proxy(() => items.map(one), {
    get: (_, key) =>
      key === "whose" ? (test) => many(items.filter((item) => meets(item, test)), one)
      : key === "push" ? (item) => items.push(item)
      : () => items.map((item) => (key === "dateReceived" ? new Date(item[key]) : item[key])),
  });
const outgoing = (mail) => {
  Object.assign(mail, { to: mail.to || [], cc: [], files: [] });
  const attach = (file) => mail.files.push(fs.readFileSync(file.fileName, "utf8"));
  const end = (box) => () => Boolean(state[box].push(mail));
  const parts = { toRecipients: many(mail.to), ccRecipients: many(mail.cc), bccRecipients: many([]), attachments: { push: attach } };
  const fields = { ...parts, send: end("sent"), save: end("saved"), close() {}, subject: () => mail.subject, record: mail };
  return new Proxy(fields, { set: (_, key, value) => Reflect.set(mail, key, value) });
};
const apps = {
  Mail: {
    accounts: () => [got({ enabled: true, emailAddresses: ["robin@work.example"] })],
    inbox: { messages: many(state.inbox || []) },
    outgoingMessages: { push() {} },
    OutgoingMessage: outgoing,
    Recipient: (it) => it,
    Attachment: (it) => it,
    reply: (to) => outgoing({ answers: to.id(), to: state.repliesGoTo.map((address) => ({ address })) }),
  },
};
for (const [name, tabs] of Object.entries(state.tabs || {})) {
  apps[name] = { running: () => true, windows: () => [{ id: () => 1, mode: () => "normal", tabs: many(tabs) }] };
}

const text = { js: fs.readFileSync(0, "utf8") };
Object.assign(globalThis, {
  ObjC: { import() {} },
  $: { NSFileHandle: { fileHandleWithStandardInput: {} }, NSString: { alloc: { initWithDataEncoding: () => text } } },
  Application: (name) => apps[name] || { running: () => false },
  Path: (path) => path,
  delay() {},
});
console.log(new Function(`${process.argv[5]}\nreturn run();`)());
fs.writeFileSync(file, JSON.stringify(state));
