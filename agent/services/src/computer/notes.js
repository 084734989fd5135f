// Apple Notes. Arguments: search WORDS | read ID | create HTML | append ID HTML.
function run([verb, first, second]) {
  const app = Application("Notes");
  if (verb === "search") {
    const matching = { _or: [{ name: { _contains: first } }, { plaintext: { _contains: first } }] };
    const notes = first === "" ? app.notes : app.notes.whose(matching);
    const [ids, titles, changed] = [notes.id(), notes.name(), notes.modificationDate()];
    const texts = first === "" ? [] : notes.plaintext();
    const around = (text = "") => text.split("\n").filter((line) => line.toLowerCase().includes(first.toLowerCase())).slice(0, 5).join("\n");
    return JSON.stringify(ids.map((id, at) => ({ id, title: titles[at], changed: changed[at], found: around(texts[at]) })));
  }
  if (verb === "create") {
    app.defaultAccount.notes.push(app.Note({ body: first }));
    return "true";
  }
  const note = app.notes.byId(first);
  if (note.passwordProtected()) throw new Error("the note is locked");
  if (verb === "read") return JSON.stringify(note.plaintext());
  // Writing the body back would drop attachments, and would publish to those who share the note.
  if (note.attachments.length > 0 || note.shared()) return "false";
  note.body = note.body() + second;
  return "true";
}
