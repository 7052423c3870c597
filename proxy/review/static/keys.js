// Keys, and ticking cases. Everything here can also be done by a link, a box or a button.

const all = (selector) => [...document.querySelectorAll(selector)];
const boxes = all(".tick input");
const boxInFocus = () => document.activeElement.closest(".case")?.querySelector(".tick input");

function move(step) {
  const rows = all(".case");
  rows[rows.indexOf(document.activeElement.closest(".case")) + step]?.querySelector(".summary").focus();
  return rows.length > 0;
}

function act(key) {
  const control = all("[data-key]").find((one) => one.dataset.key === key);
  if (control?.closest(".bulk") && !boxes.some((box) => box.checked)) {
    // With nothing ticked, a key means the case in focus.
    if (!boxInFocus()) return false;
    boxInFocus().click();
  }
  if (control?.matches("[type=search], textarea")) control.focus();
  else if (control) control.click();
  else if (key === "x") boxInFocus()?.click();
  else return (key === "j" || key === "k") && move(key === "j" ? 1 : -1);
  return true;
}

const off = document.querySelector("#keys-off");
if (off) {
  off.checked = localStorage.getItem("keys") === "off";
  off.addEventListener("change", () => localStorage.setItem("keys", off.checked ? "off" : "on"));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    // Enter in the name field would press the form's first button, which gives a label.
    if (event.key === "Enter" && event.target.name === "reviewer") event.preventDefault();
  } else if (event.key === "Enter" && event.target.matches(".tick input")) {
    event.preventDefault(); // As would Enter on a box.
  } else if (event.repeat && !(all(".case").length && "jk".includes(event.key))) {
    // A key held down must not label cases that nobody has read.
  } else if (!off?.checked && act(event.key)) {
    event.preventDefault();
  }
});

// The second half of a double click can land on the next case, whose button stands in the same place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".labels")) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select[data-submit]")) target.form.requestSubmit();
  if (target.id === "tick-all") for (const box of boxes) box.checked = target.checked;
  if (boxes.length) document.querySelector("#ticked").value = boxes.filter((box) => box.checked).length;
});
