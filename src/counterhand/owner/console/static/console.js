// Conveniences. Apart from the product cards, every screen works without them.

const all = (selector) => [...document.querySelectorAll(selector)];

// A chosen period counts in place of the dates, until a date is typed.
for (const form of all("form[data-range]")) {
  const { period, since, until } = form.elements;
  for (const date of [since, until]) date.addEventListener("input", () => (period.value = ""));
  form.addEventListener("formdata", ({ formData }) => {
    if (period.value) for (const date of [since, until]) formData.delete(date.name);
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}

// A filter's values are offered as the owner types.
for (const form of all("form[data-filter]")) {
  const offer = async () => {
    const name = form.elements.filter.value;
    const values = await (await fetch(`/sales/values?of=${name}`)).json();
    if (name !== form.elements.filter.value) return;
    form.querySelector("datalist").replaceChildren(...values.map((value) => new Option(value, value)));
  };
  form.elements.filter.addEventListener("change", offer);
  form.parentElement.addEventListener("toggle", ({ target }) => target.open && offer());
}

// A picture that cannot be fetched leaves its empty frame.
for (const image of all(".pictured img")) {
  if (image.complete && !image.naturalWidth) image.remove();
  image.addEventListener("error", () => image.remove());
}

// A button's panel closes on Escape, or on a click outside it.
const closePanels = (except) => all(".menu-button[open]").forEach((each) => (each.open = each.contains(except)));
addEventListener("click", ({ target }) => closePanels(target));
addEventListener("keydown", ({ key }) => key === "Escape" && closePanels(null));

// In a narrow window the menu scrolls sideways.
const current = document.querySelector(".menu [aria-current]");
if (current) current.closest("ul").scrollLeft = current.offsetLeft - innerWidth / 3;

// A slow form says that it is under way, and is not sent twice.
for (const form of all("form[data-busy]")) {
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy === "true") return event.preventDefault();
    form.ariaBusy = "true";
    form.querySelector("[role=status]").textContent = form.dataset.busy;
  });
  addEventListener("pageshow", () => {
    form.ariaBusy = "false";
    form.querySelector("[role=status]").textContent = "";
  });
}

for (const form of all("form.drop")) {
  const { files: input, modified } = form.elements;
  const send = () => {
    const files = [...input.files];
    if (!files.length) return;
    if (files.reduce((sum, file) => sum + file.size, 0) > form.dataset.maxBytes) {
      form.querySelector("[role=status]").textContent = form.dataset.tooLarge;
      return;
    }
    modified.value = files.map((file) => file.lastModified).join();
    form.requestSubmit();
  };
  form.querySelector("button").hidden = true;
  input.addEventListener("change", send);
  addEventListener("dragover", (event) => (event.preventDefault(), form.classList.add("over")));
  addEventListener("dragleave", () => form.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    input.files = event.dataTransfer.files;
    send();
  });
}

// For a new shop, the browser's own zone is the likeliest. The owner sees it before anything is saved.
for (const select of all("select[name=timezone][data-suggest]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (select.value === "UTC" && [...select.options].some((option) => option.value === zone)) select.value = zone;
}

// Only the progress is replaced, so that the keyboard's place on the page is kept.
async function followJob() {
  const shown = document.querySelector("#progress");
  try {
    const page = new DOMParser().parseFromString(await (await fetch("/job")).text(), "text/html");
    const now = page.querySelector("#progress");
    if (now?.dataset.steps !== shown.dataset.steps) return location.reload();
    shown.replaceChildren(...now.children);
  } catch {
    document.querySelector("#running").textContent =
      "The console has stopped, and so has this job. Start the console again, and see in Set up what was finished.";
    return;
  }
  setTimeout(followJob, 500);
}
if (document.querySelector("#progress")) setTimeout(followJob, 300);
