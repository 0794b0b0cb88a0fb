// One dialog for the page, so that it stays open while the text that pointed to it is redrawn.
export function render({model}) {
  const root = document.createElement("div")
  root.innerHTML = `<button class="glossary">Glossary</button>
    <dialog aria-label="Glossary">
      <form method="dialog"><h2>Glossary</h2><button>Close</button></form><div class="entries"></div>
    </dialog>`
  const [dialog, entries] = ["dialog", ".entries"].map(name => root.querySelector(name))

  function open(key) {
    entries.innerHTML ||= model.markup
    if (!dialog.open) dialog.showModal()
    for (const entry of entries.children) entry.classList.toggle("asked", entry.id == key)
    entries.querySelector(".asked")?.scrollIntoView({block: "center"})
  }

  function follow(event) {
    const key = event.composedPath()[0].dataset?.term
    if (!key) return
    // A live text may be replaced between a mouse's press and its release, which loses the click.
    const early = event.pointerType == "mouse" && !event.button && !dialog.open
    if (event.type == "click" || early) event.preventDefault(), open(key)
  }

  const listening = new AbortController(), {signal} = listening
  for (const type of ["pointerdown", "click"]) addEventListener(type, follow, {signal})
  model.on("remove", () => listening.abort())
  root.firstChild.onclick = () => open()
  dialog.onpointerdown = ({target}) => { if (target == dialog) dialog.close() }
  return root
}
