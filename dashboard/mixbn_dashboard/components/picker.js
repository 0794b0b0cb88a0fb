// Names reach the page as text nodes and attributes only, never as markup.
const FRAME = `
  <div class="picker-bar">
    <input type="search" placeholder="Search columns" aria-label="Search columns">
    <button type="button">Tick all</button><button type="button">Untick all</button>
    <span class="figures" aria-live="polite"></span>
  </div>
  <div class="picker-list"></div>`

export function render({model}) {
  const root = Object.assign(document.createElement("div"), {innerHTML: FRAME})
  const [search, count, list] = ["input", ".figures", ".picker-list"].map(s => root.querySelector(s))
  const [all, none] = root.querySelectorAll("button")
  let rows = [], chosen = new Set(), last = null, timer = null
  const shown = () => rows.filter(row => !row.label.hidden)

  function mark() {
    const order = [...chosen]
    for (const {name, box, label} of rows) {
      box.checked = chosen.has(name)
      label.dataset.rank = model.ordered && box.checked ? order.indexOf(name) + 1 : ""
    }
    count.textContent = chosen.size < model.least
      ? `Not applied: tick at least ${model.least}`
      : `${chosen.size} of ${rows.length} ticked`
  }

  function tick(some, on) {
    for (const {name} of some) on ? chosen.add(name) : chosen.delete(name)
    mark()
    clearTimeout(timer)
    timer = setTimeout(send, model.patience)
  }

  function send() {
    if (timer === null) return
    clearTimeout(timer)
    timer = null
    if (chosen.size < model.least) return
    model.value = model.ordered ? [...chosen] : model.options.filter(name => chosen.has(name))
  }

  function makeRow(name) {
    const label = document.createElement("label")
    const box = Object.assign(document.createElement("input"), {type: "checkbox"})
    label.title = Object.hasOwn(model.hints, name) ? `${name}: ${model.hints[name]}` : name
    label.append(box, Object.assign(document.createElement("span"), {textContent: name}))
    const row = {name, box, label}
    box.onclick = event => {
      const visible = shown(), here = visible.indexOf(row)
      const from = event.shiftKey && visible.includes(last) ? visible.indexOf(last) : here
      tick(visible.slice(Math.min(from, here), Math.max(from, here) + 1), box.checked)
      last = row
    }
    return row
  }

  function filter() {
    const wanted = search.value.trim().toLowerCase()
    for (const {label} of rows) label.hidden = !label.title.toLowerCase().includes(wanted)
    all.textContent = wanted ? "Tick these" : "Tick all"
    none.textContent = wanted ? "Untick these" : "Untick all"
  }

  function follow() {
    if (timer === null) chosen = new Set(model.value)
    mark()
  }

  function build() {
    rows = model.options.map(makeRow)
    list.replaceChildren(...rows.map(row => row.label))
    search.value = ""
    filter()
    follow()
  }

  root.className = model.ordered ? "ticks ordered" : "ticks"
  // The next click may be on Start, which must see the choice.
  root.onpointerleave = send
  search.oninput = filter
  all.onclick = () => tick(shown(), true)
  none.onclick = () => tick(shown(), false)
  model.on(["options", "hints"], build)
  model.on("value", follow)
  build()
  return root
}
