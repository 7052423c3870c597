// Keys for the pages. Everything here can also be done by a link or a button.

function move(step) {
  const cases = [...document.querySelectorAll(".case .summary")];
  const next = cases[cases.indexOf(document.activeElement) + step];
  next?.focus();
  return cases.length > 0;
}

function act(key) {
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  if (control?.matches("input, textarea")) control.focus();
  else if (control) control.click();
  else if (key === "j") return move(1);
  // Back, since a case that was just marked may have left the queue that led to it.
  else if (key === "k" && !move(-1) && document.referrer.startsWith(`${location.origin}/`)) history.back();
  return Boolean(control);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    // Enter in the name field would press the form's first button, which gives a label.
    if (event.key === "Enter" && event.target.name === "reviewer") event.preventDefault();
  } else if (event.repeat && document.querySelector(".audit")) {
    // A key held down must not mark cases that nobody has read.
  } else if (act(event.key)) {
    event.preventDefault();
  }
});

for (const select of document.querySelectorAll("select[data-submit]")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}

for (const field of document.querySelectorAll("input[name=reviewer]")) {
  field.value = localStorage.getItem("reviewer") ?? "";
  field.addEventListener("input", () => localStorage.setItem("reviewer", field.value));
}
