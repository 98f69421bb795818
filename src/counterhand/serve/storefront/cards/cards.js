// Draws a tool's result. What the shop wrote reaches the page only as text nodes and checked addresses.

const ROWS_AT_FIRST = 3;
const main = document.querySelector("main");

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

function button(attributes, action, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", () => action(made));
  return made;
}

const aside = (text) => text && element("p", { class: "aside", dir: "auto" }, text);
const webAddress = (text) => (/^https?:\/\//i.test(text ?? "") ? text : null);
const errorInWords = (code) => WORDS.errors[code] ?? WORDS.error;
const filledIn = (words, values) => words.replace(/\{(\w+)\}/g, (_, name) => values[name]);

// The host's locale if it is of the card's language. English also stands in for languages that we lack.
function locale() {
  const language = document.documentElement.lang;
  return language === "en" || host.locale?.startsWith(language) ? host.locale : language;
}

function day(time) {
  try {
    return new Date(time).toLocaleDateString(locale(), { dateStyle: "long", timeZone: "UTC" });
  } catch {
    return time.slice(0, 10);
  }
}

function money(amount, currency) {
  const digits = amount.split(".")[1]?.length ?? 0;
  const options = { style: "currency", currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
  try {
    return new Intl.NumberFormat(locale(), options).format(amount);
  } catch {
    return `${amount} ${currency}`;
  }
}

function offer({ price, compare_at_price, currency, price_per, status }, isFrom) {
  const amount = price && `${money(price, currency)}${price_per ? ` / ${price_per}` : ""}`;
  const now = amount
    ? element("span", { class: "price" }, isFrom ? filledIn(WORDS.from, { price: amount }) : amount)
    : element("span", { class: "aside" }, WORDS.no_price);
  const was = element("span", { class: "unseen" }, `${WORDS.was} `);
  const before = compare_at_price && element("s", { class: "former" }, was, money(compare_at_price, currency));
  const stock = element("span", { class: `status ${status}` }, WORDS.statuses[status]);
  return element("p", { class: "offer" }, now, before, stock);
}

function picture(product) {
  const blank = element("div", { class: "picture blank", "aria-hidden": "true" }, [...product.name][0]);
  const address = webAddress(product.image_url);
  if (!address) return blank;
  const image = element("img", { class: "picture", alt: product.name, src: address });
  image.addEventListener("error", () => image.replaceWith(blank));
  return image;
}

function link(address, words, product) {
  const url = webAddress(address);
  if (!url) return null;
  const attributes = { href: url, target: "_blank", rel: "noopener noreferrer" };
  const made = element("a", { ...attributes, "aria-label": `${words}: ${product.name}` }, words);
  made.addEventListener("click", (event) => {
    if (!host.capabilities.openLinks) return;
    event.preventDefault();
    ask("ui/open-link", { url }).catch(() => {});
  });
  return made;
}

function size(view, variant, isPriced) {
  const { product, said } = view;
  const label = variant.title && element("bdi", { class: "label" }, variant.title);
  const amount = isPriced && variant.price && money(variant.price, product.currency);
  const cost = amount && element("span", { class: "cost" }, amount);
  const named = (...more) => [product.name, variant.row, variant.title, ...more].filter(Boolean).join(", ");
  const mark = { "aria-current": String(variant.sku === view.chosen && view.hasChoice) };
  if (variant.status === "out_of_stock" && host.capabilities.serverTools) {
    return element("li", mark, notifyButton(variant.sku, named(WORDS.sold_out), label, said));
  }
  const status = WORDS.statuses[variant.status];
  const hint = element("small", label && variant.status === "in_stock" ? { class: "unseen" } : {}, status);
  const choice = view.hasChoice && variant.status !== "out_of_stock" && radio(view, variant, named(amount, status));
  return (label || variant.row) && element("li", { class: `size ${variant.status}`, ...mark }, choice, label, cost, hint);
}

function sizes(view, { variants, matched_count }, rowsAtFirst) {
  view.hasChoice = matched_count > 1;
  const arePriced = new Set(variants.map((each) => each.price)).size > 1;
  const byRow = new Map();
  for (const variant of variants) byRow.set(variant.row, [...(byRow.get(variant.row) ?? []), variant]);
  // The rows that were asked for come first, and are never held back. Rows that are all sold out come last.
  const isAskedFor = ([, some]) => some.some((each) => each.is_asked_for || each.sku === view.chosen);
  const isSoldOut = ([, some]) => some.every((each) => each.status === "out_of_stock");
  const groups = [...byRow].sort((a, b) => isAskedFor(b) - isAskedFor(a) || isSoldOut(a) - isSoldOut(b));
  const mostRows = Math.max(rowsAtFirst, groups.filter(isAskedFor).length);
  const item = (variant) => {
    const made = size(view, variant, arePriced);
    view.soldOut.set(variant.sku, () => {
      const now = { ...variant, status: "out_of_stock" };
      if (made) made.replaceWith(size(view, now, arePriced));
      return now;
    });
    return made;
  };
  const rows = groups.map(([name, some]) => element("div", { tabindex: "-1" }, aside(name), element("ul", {}, ...some.map(item))));
  const left = matched_count - variants.length;
  const shown = element("div", { class: "sizes", tabindex: "-1" }, ...rows.slice(0, mostRows));
  const showAll = (pressed) => {
    pressed.replaceWith(...rows.slice(mostRows));
    showOutcomes();
    rows[mostRows].focus();
  };
  if (rows.length > mostRows) shown.append(button({ class: "more" }, showAll, WORDS.show_more));
  if (left > 0) shown.append(aside(filledIn(WORDS.more_in_shop, { count: left })));
  return shown;
}

// A variant with no options has its product's name for a title, and so may a product's only variant.
function sizesIn({ name, image_url, variants, matched_count }, meta = {}) {
  const place = ({ sku }) => meta["counterhand/size_order"]?.indexOf(sku) ?? 0;
  const isName = ({ title }) => matched_count === 1 && title.toLowerCase() === name.toLowerCase();
  const shown = (each) => ({ ...each, title: isName(each) ? "" : each.title, image_url: each.image_url ?? image_url });
  return { matched_count, variants: variants.map(shown).sort((a, b) => place(a) - place(b)) };
}

// Fallback for a host that renders cards without declaring MCP Apps support, and so gets no sizes.
function sizesOnRequest(view) {
  const { product, said } = view;
  const show = async (pressed) => {
    try {
      const details = await callToolWithMeta("get_product_details", { sku: product.sku });
      const shown = sizes(view, sizesIn(details.structuredContent, details._meta), 1);
      pressed.replaceWith(shown);
      shown.focus();
    } catch (error) {
      pressed.after(said);
      said.firstChild.textContent = errorInWords(error.code);
    }
  };
  const attributes = { class: "more", "aria-label": `${WORDS.show_sizes}: ${product.name}` };
  return host.capabilities.serverTools && button(attributes, show, WORDS.show_sizes);
}

// The price and status of a product's details, for a host that got no sizes with them.
function summaryOf({ variants, variant }) {
  const meant = variants.filter((each) => !variant || each.sku === variant.sku);
  const forSale = meant.filter((each) => each.status !== "out_of_stock");
  const priced = (forSale.length ? forSale : meant).filter((each) => each.price).sort((a, b) => a.price - b.price);
  const status = Object.keys(WORDS.statuses).find((name) => meant.some((each) => each.status === name));
  const { price, compare_at_price } = priced[0] ?? {};
  return { price, compare_at_price, status, prices_differ: price !== priced.at(-1)?.price };
}

function card(product, known, meta) {
  const isDetailed = "variants" in product;
  const all = known ?? (isDetailed && sizesIn(product, meta));
  const { price, compare_at_price, status, prices_differ } = known ?? (isDetailed ? summaryOf(product) : product);
  const view = {
    product,
    chosen: product.variant?.sku ?? (all?.matched_count === 1 ? all.variants[0].sku : undefined),
    offer: offer({ ...product, price, compare_at_price, status }, prices_differ),
    // By SKU, a function that redraws the variant as sold out, and returns it.
    soldOut: new Map(),
    // Moved next to whichever button was pressed last, which may be in a list.
    said: element("li", { class: "said", role: "none" }, element("p", { role: "status" })),
  };
  const canBuy = host.capabilities.serverTools && (meta["counterhand/has_cart"] || webAddress(product.url));
  view.buy = canBuy && buyButton(view, status);
  const facts = element(
    "div",
    { class: "facts" },
    aside([product.brand, product.exact === false && WORDS.matches[product.match ?? "partial"]].filter(Boolean).join(" · ")),
    element("h2", { dir: "auto" }, product.name),
    view.offer,
    product.description && element("p", { class: "description", dir: "auto", tabindex: "0" }, product.description),
    all ? sizes(view, all, isDetailed ? Infinity : ROWS_AT_FIRST) : sizesOnRequest(view),
    view.said,
    element("div", { class: "actions" }, view.buy, link(product.url, WORDS.view_in_shop, product)),
  );
  view.card = element("article", { class: isDetailed ? "detailed" : "" }, picture(product), facts);
  return view.card;
}

function draw(toolResult) {
  const { isError, structuredContent: result, _meta: meta = {} } = toolResult;
  if (isError || !result) return main.replaceChildren(aside(errorInWords(errorCodeOf(toolResult))));
  const known = new Map(Object.entries(meta["counterhand/sizes"] ?? {}));
  const cards = (result.results ?? [result]).map((product) => card(product, known.get(product.sku), meta));
  const parts = [
    aside(result.corrected_query && filledIn(WORDS.corrected, { query: result.corrected_query })),
    aside(meta["counterhand/stale"] && filledIn(WORDS.stale, { date: day(result.data_as_of) })),
    cards.length ? element("div", { class: "cards" }, ...cards) : aside(WORDS.none_found),
    aside(result.truncated && result.results && filledIn(WORDS.some_of, { shown: cards.length, count: result.matched_count })),
  ];
  main.replaceChildren(...parts.filter(Boolean));
  markAlertsThatAreSet(meta);
}

listeners.set("ui/notifications/tool-result", draw);
listeners.set("ui/notifications/tool-cancelled", () => main.replaceChildren(aside(WORDS.cancelled)));
meetHost();
