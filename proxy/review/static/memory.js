// What a page would otherwise forget on leaving it: a typed note, the reviewer's name, and the place.
// All but the name stays in this tab only, since a note can quote a conversation.

const all = (selector) => [...document.querySelectorAll(selector)];
const recall = (name) => JSON.parse(sessionStorage.getItem(name));
const remember = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));

const toast = document.querySelector(".toast");
if (toast) history.replaceState(null, "", toast.dataset.page); // A reload does not tell it again.

// A note is a draft until the page after it says that it was saved. An undo brings it back.
const sent = recall("sent");
if (sent && toast && sent.batch === toast.dataset.batch) {
  sessionStorage.removeItem(sent.draft);
  toast.querySelector("[data-undo]")?.addEventListener("submit", () => remember(sent.draft, sent.note));
}
for (const field of all("[data-draft]")) {
  const draft = `draft ${field.dataset.draft}`;
  field.value = recall(draft) ?? field.value;
  field.addEventListener("input", () => remember(draft, field.value));
  field.form.addEventListener("submit", () => {
    remember("sent", { draft, note: field.value, batch: field.form.elements.batch?.value ?? "" });
  });
}
document.querySelector("[action='/logout']")?.addEventListener("submit", () => sessionStorage.clear());

for (const field of all("input[name=reviewer]:not([type=hidden])")) {
  field.value = localStorage.getItem("reviewer") ?? "";
  field.addEventListener("input", () => localStorage.setItem("reviewer", field.value));
}

// The place is kept for the page that an action, or the link back to a list, leads to.
const query = new URLSearchParams(location.search);
query.sort();
const place = `place ${location.pathname} ${all(".finding")[0]?.dataset.name ?? query}`;
const sections = () => {
  const seen = {};
  return all("details").map((one) => {
    const words = one.querySelector("summary").textContent.trim();
    return [`${words} ${(seen[words] = (seen[words] ?? 0) + 1)}`, one];
  });
};

if (recall("returning") && recall(place)) {
  const { open, scroll, row } = recall(place);
  for (const [name, one] of sections()) one.open = open[name] ?? one.open;
  scrollTo(0, scroll);
  const rows = all(".case .summary");
  rows[Math.min(row, rows.length - 1)]?.focus({ preventScroll: true });
}
if (!all("[name=token]").length) sessionStorage.removeItem("returning");

let row = -1;
document.addEventListener("focusin", ({ target }) => {
  if (target.closest(".case")) row = all(".case").indexOf(target.closest(".case"));
});
row = all(".case").indexOf(document.activeElement.closest(".case"));
addEventListener("pagehide", () => {
  const open = Object.fromEntries(sections().map(([name, one]) => [name, one.open]));
  if (!all("[name=token]").length) remember(place, { open, scroll: scrollY, row });
});
document.addEventListener("submit", ({ target }) => target.method === "post" && remember("returning", true));
for (const link of all("[data-return]")) link.addEventListener("click", () => remember("returning", true));
