// What the practice pages share. They work from a file URL too, where nothing is posted.
const $ = (id) => document.getElementById(id);
const served = location.protocol === "http:";

// Tells the test's server what the page did, and shows it to the user.
function report(path, body, status) {
  if (status) $("status").textContent = status;
  if (served) fetch(path, { method: "POST", body: JSON.stringify(body) });
}

// Fills a list box with one row for each item, and calls `choose` with the item that is clicked.
function fillList(list, items, describe, choose) {
  list.replaceChildren(...items.map((item) => {
    const row = document.createElement("div");
    row.setAttribute("role", "option");
    for (const line of describe(item)) row.appendChild(document.createElement("div")).textContent = line;
    row.onclick = () => {
      for (const other of list.children) other.setAttribute("aria-selected", other === row);
      choose(item);
    };
    return row;
  }));
}
