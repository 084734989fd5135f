// Apple Mail. Arguments: addresses | search JSON | read JSON | write JSON.
function run([verb, json]) {
  const app = Application("Mail");
  const asked = JSON.parse(json);
  const boxes = (folder) => {
    if (folder !== "archive") return [{ inbox: app.inbox, sent: app.sentMailbox, drafts: app.draftsMailbox }[folder]];
    return app.accounts().flatMap((account) => account.mailboxes().filter((box) => /^(archive|all mail)$/i.test(box.name())));
  };
  const byId = ({ folder, uid }) => boxes(folder).flatMap((box) => box.messages.whose({ id: uid })())[0];
  const fetched = (mail, whole) => ({ id: mail.id(), unread: !mail.readStatus(), raw: whole ? mail.source() : `${mail.allHeaders()}\n\n` });

  if (verb === "addresses") return JSON.stringify(app.accounts().filter((it) => it.enabled()).flatMap((it) => it.emailAddresses() || []));
  if (verb === "read") {
    const mail = byId(asked.mail);
    return JSON.stringify(mail ? fetched(mail, asked.whole) : null);
  }
  if (verb === "search") {
    const tests = [{ deletedStatus: false }, ...asked.from.map((word) => ({ sender: { _contains: word } }))];
    if (asked.unread) tests.push({ readStatus: false });
    if (asked.since) tests.push({ dateReceived: { _greaterThan: new Date(asked.since) } });
    for (const word of asked.words) tests.push({ _or: ["subject", "sender", "content"].map((part) => ({ [part]: { _contains: word } })) });
    const found = boxes(asked.folder).flatMap((box) => {
      const mails = box.messages.whose(tests.length > 1 ? { _and: tests } : tests[0]);
      const [all, dates] = [mails(), mails.dateReceived()];
      // Mail can't search by recipient, but can list them all at once.
      const to = asked.to.length > 0 ? [mails.toRecipients.address(), mails.toRecipients.name()] : [];
      const isFor = (at) => asked.to.every((word) => to.some((part) => part[at].join(" ").toLowerCase().includes(word.toLowerCase())));
      return all.map((mail, at) => ({ mail, date: dates[at] })).filter((_, at) => isFor(at));
    });
    const newest = found.sort((one, two) => two.date - one.date).slice(0, asked.limit);
    const opening = ({ mail }) => {
      const it = fetched(mail, asked.words.length > 0);
      return { ...it, raw: Array.from(it.raw.slice(0, 262145)).slice(0, 131072).join("") };
    };
    return JSON.stringify([newest.map(opening), found.length]);
  }

  // Only Mail's own reply keeps the thread. It is used if it goes to nobody but those approved.
  const approved = [...asked.to, ...asked.cc].map((address) => address.toLowerCase());
  const addressed = (mail) => [mail.toRecipients, mail.ccRecipients, mail.bccRecipients].flatMap((list) => list.address()).map((it) => it.toLowerCase());
  const original = asked.answers && byId(asked.answers);
  let mail = original && app.reply(original, { openingWindow: false });
  if (mail && !addressed(mail).every((address) => approved.includes(address))) {
    mail.close({ saving: "no" });
    mail = null;
  }
  if (!mail) app.outgoingMessages.push((mail = app.OutgoingMessage({ visible: false })));
  if (asked.from) mail.sender = asked.from;
  mail.subject = asked.subject;
  mail.content = asked.body;
  const there = addressed(mail);
  for (const [list, addresses] of [[mail.toRecipients, asked.to], [mail.ccRecipients, asked.cc]]) {
    for (const address of addresses) if (!there.includes(address.toLowerCase())) list.push(app.Recipient({ address }));
  }
  for (const file of asked.files) mail.attachments.push(app.Attachment({ fileName: Path(file) }));
  // Mail loads attachments in the background, and sends without those that are not ready.
  delay(asked.files.length > 0 ? 3 : 0);
  const now = addressed(mail);
  if (now.some((it) => !approved.includes(it)) || approved.some((it) => !now.includes(it))) {
    mail.close({ saving: "no" });
    return "false";
  }
  if (asked.send) return JSON.stringify(mail.send());
  mail.save();
  return "true";
}
