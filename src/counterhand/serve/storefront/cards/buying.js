// Choosing a size, and "Buy". A `view` is one card: its product, its parts and the `chosen` variant's SKU.

// A second tap within this time of the first one's answer is part of a double tap.
const DOUBLE_TAP_MILLISECONDS = 1000;

function radio(view, variant, name) {
  const made = element("input", { type: "radio", name: view.product.sku, "aria-label": name });
  made.checked = variant.sku === view.chosen;
  made.addEventListener("change", () => choose(view, variant, made.parentElement));
  return made;
}

function choose(view, variant, item) {
  view.chosen = variant.sku;
  for (const each of view.card.querySelectorAll("[aria-current]")) each.ariaCurrent = String(each === item);
  showVariant(view, variant);
  view.said.firstChild.replaceChildren();
}

function showVariant(view, variant) {
  const shown = { ...view.product, ...variant };
  view.offer.replaceChildren(...offer(shown, false).children);
  view.card.firstChild.replaceWith(picture(shown));
  view.isBuying = false;
  if (view.buy) view.buy.hidden = shown.status === "out_of_stock";
}

function buyButton(view, status) {
  const attributes = { class: "buy", "aria-label": `${WORDS.buy}: ${view.product.name}` };
  const made = button(attributes, (pressed) => buy(view, pressed), WORDS.buy);
  made.hidden = status === "out_of_stock";
  return made;
}

// The link is asked for at the press, since the card may have been drawn days ago.
async function buy(view, pressed) {
  const say = (words) => {
    pressed.parentElement.before(view.said);
    view.said.firstChild.replaceChildren(words);
  };
  if (!view.chosen) return say(WORDS.choose_first);
  if (view.isBuying) return;
  view.isBuying = true;
  const sku = view.chosen;
  try {
    const { url, lines } = await callTool("get_checkout_link", { items: [{ sku, quantity: 1 }] });
    if (!lines.length) {
      const variant = view.soldOut.get(sku)?.() ?? { status: "out_of_stock" };
      if (view.chosen === sku) showVariant(view, variant);
      return say(WORDS.sold_out_since);
    }
    const onward = link(url ?? lines[0].url, url ? WORDS.to_checkout : WORDS.buy_in_shop, view.product);
    say(onward ?? WORDS.no_link);
    if (host.capabilities.openLinks) onward?.click();
  } catch (error) {
    say(errorInWords(error.code));
  } finally {
    setTimeout(() => (view.isBuying = false), DOUBLE_TAP_MILLISECONDS);
  }
}
