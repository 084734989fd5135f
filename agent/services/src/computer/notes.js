// Apple Notes. Arguments: search WORDS | read ID | create HTML | append ID HTML | body ID | set ID HTML | delete ID.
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
    const made = app.Note({ body: first });
    app.defaultAccount.notes.push(made);
    return JSON.stringify(made.id());
  }
  const note = app.notes.byId(first);
  if (!note.exists() && verb === "body") return "null";
  if (note.passwordProtected()) throw new Error("the note is locked");
  if (verb === "read") return JSON.stringify(note.plaintext());
  if (verb === "body") return JSON.stringify(note.body());
  if (verb === "delete") {
    app.delete(note);
    return "true";
  }
  // Writing the body back would drop attachments, and would publish to those who share the note.
  if (note.attachments.length > 0 || note.shared()) return "false";
  note.body = verb === "set" ? second : note.body() + second;
  return "true";
}
