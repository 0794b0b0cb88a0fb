// Shows markup that the server has escaped, and reports clicks and drags on its figures.
const LEAST_DRAG_PIXELS = 4
const ARROW_KEYS = {ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10]}

function centre(node) {
  const {x, y, width, height} = node.querySelector("rect").getBBox()
  return [x + width / 2, y + height / 2]
}

function save(name, base64) {
  const bytes = Uint8Array.from(atob(base64), letter => letter.charCodeAt(0))
  const href = URL.createObjectURL(new Blob([bytes], {type: "application/octet-stream"}))
  Object.assign(document.createElement("a"), {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// Buttons name their own keys. A focused field keeps its arrows, but not a presenter's page keys.
function pressByKey(box, event) {
  const path = event.composedPath()
  if (event.ctrlKey || event.metaKey || event.altKey || path.some(at => at.tagName == "DIALOG")) return
  if (path[0].tagName == "INPUT" && event.key.startsWith("Arrow")) return
  const button = box.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key)}"]`)
  if (button?.checkVisibility()) event.preventDefault(), button.click()
}

async function copyLink(button) {
  const link = new URL(button.dataset.link, location).href
  try {
    await navigator.clipboard.writeText(link)
    button.textContent = "Copied"
  } catch {
    prompt("Copy this link", link)
  }
}

export function render({model}) {
  const [root, box, tip, problem] = ["canvas", "", "tip", "alert"].map(className =>
    Object.assign(document.createElement("div"), {className}))
  root.append(problem, box, tip)
  const figures = () => [...box.querySelectorAll("svg")]
  const nodeAt = (at, figure) => figure?.querySelector(`[data-node="${at}"]`)
  const ends = edge => edge.dataset.edge.split(",").slice(0, 2)
  const edges = (within = box) => [...within.querySelectorAll("[data-edge]")]
  let drag = null, pressed = false, overdue = false

  function mark() {
    const key = model.chosen.join(",")
    const near = edges().filter(edge => edge.dataset.edge == key || ends(edge).includes(key))
    for (const edge of edges()) edge.classList.toggle("dim", near.length > 0 && !near.includes(edge))
    for (const node of box.querySelectorAll("[data-node]"))
      node.classList.toggle("chosen", model.chosen.slice(0, 2).includes(+node.dataset.node))
  }

  function draw() {
    // A click on Cancel would be lost if the button were replaced whenever its bar advances.
    const bar = box.querySelector("progress"), share = /<progress value="(.*?)"/.exec(model.markup)
    if (bar && share) return bar.value = share[1]
    // Nor may a button or a slider be replaced under the pointer.
    if (overdue = pressed) return
    const focus = box.querySelector(":focus"), figure = figures().indexOf(focus?.ownerSVGElement)
    const {node, key} = focus?.dataset ?? {}
    drag = null
    box.innerHTML = model.markup
    const same = key ? box.querySelector(`[data-key="${CSS.escape(key)}"]`) : nodeAt(node, figures()[figure])
    same?.focus({preventScroll: true})
    mark()
  }

  function choose(target) {
    const {edge, node} = target.closest("[data-edge], [data-node]")?.dataset ?? {}
    model.chosen = (edge ?? node)?.split(",").map(Number) ?? []
  }

  const move = (node, by) => model.send_msg({node: +node.dataset.node, by})

  // Straight lines stand in for a moving node's links until the server has laid them out again.
  function follow({node, shift}) {
    const figure = node.ownerSVGElement, here = centre(node).map((at, axis) => at + shift[axis])
    node.setAttribute("transform", `translate(${shift})`)
    for (const edge of edges(figure).filter(edge => ends(edge).includes(node.dataset.node))) {
      const other = ends(edge).find(end => end != node.dataset.node)
      edge.classList.add("moving")
      edge.firstChild?.setAttribute("points", other ? `${here} ${centre(nodeAt(other, figure))}` : "")
    }
  }

  function point({target, clientX, clientY}) {
    const {left, top, width} = root.getBoundingClientRect()
    tip.textContent = drag ? "" : target.closest("g[aria-label]")?.getAttribute("aria-label") ?? ""
    tip.style.left = `${Math.min(clientX - left + 12, width - tip.offsetWidth)}px`
    tip.style.top = `${clientY - top + 16}px`
  }

  box.onpointerdown = event => {
    if (pressed = !!event.target.closest("[data-key]")) return
    const node = event.target.closest("[data-node]")
    if (!node) return event.target.closest("svg") && choose(event.target)
    drag = {node, x: event.clientX, y: event.clientY, shift: null}
    node.setPointerCapture(event.pointerId)
  }
  box.onpointermove = event => {
    point(event)
    if (!drag) return
    const pixels = [event.clientX - drag.x, event.clientY - drag.y]
    if (!drag.shift && Math.hypot(...pixels) < LEAST_DRAG_PIXELS) return
    drag.shift = pixels.map(length => length / drag.node.ownerSVGElement.getScreenCTM().a)
    follow(drag)
  }
  box.onpointerup = () => {
    if (drag) drag.shift ? move(drag.node, drag.shift) : choose(drag.node)
    drag = null
  }
  box.onpointerleave = () => { tip.textContent = "" }
  box.onkeydown = event => {
    if (event.key == "Enter" && event.target.matches("g[data-key]")) box.onclick(event)
    if (!event.target.dataset.node) return
    if (event.key == "Enter") choose(event.target)
    if (event.key in ARROW_KEYS) event.preventDefault(), move(event.target, ARROW_KEYS[event.key])
  }
  box.onclick = ({target}) => {
    const {key, file, link} = (target.closest("[data-key]") ?? target).dataset
    if (key && target.type != "range") model.send_msg({key})
    if (link) copyLink(target)
    if (file) target.disabled = true, model.send_msg({file})
  }
  box.oninput = ({target}) => {
    if (target.type != "range") return
    target.parentNode.querySelector("output").value = target.dataset.labels.split("|")[target.value]
    model.send_msg({key: `${target.dataset.key}=${target.value}`})
  }
  const listening = new AbortController(), {signal} = listening
  const release = () => pressed && setTimeout(() => { pressed = false; if (overdue) draw() })
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, {signal})
  addEventListener("keydown", event => pressByKey(box, event), {signal})
  model.on("remove", () => listening.abort())
  model.on("msg:custom", ({name, content, failure}) => {
    for (const button of box.querySelectorAll(`[data-file="${name}"]`)) button.disabled = false
    problem.textContent = failure ?? ""
    if (!failure) save(name, content)
  })
  model.on("markup", draw)
  model.on("chosen", mark)
  draw()
  return root
}
