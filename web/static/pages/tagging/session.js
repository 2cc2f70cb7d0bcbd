// Decides which of a desk's tags to tie, and remembers what this tab has tied so that it can be undone.

import { post } from '../../lib/api.js';
import { sound } from '../../lib/sound.js';

const STORAGE_KEY = 'shelfd.tagging';
const KEPT_TIES = 5000;
const TIES_AT_ONCE = 2000;

export class Session {
  /** The product that new tags are tied to, or null. */
  product = null;
  oneEach = false;
  /** Oldest first: {tag, from, product, run}. A run is what was tied after one scan. */
  ties = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '[]');
  /** What the desk is seeing, and the products of those tags. */
  view = { tags: [], products: {} };
  #run = 0;
  /** Blank tags that lay on the desk before the scan, or were untied there. Until the next scan only a person ties them. */
  #resting = new Set();
  #warned = new Set();
  /** Ties whose answer has not come. Sending them again is harmless. */
  #unanswered = [];

  /** Starts on a product, or with null stops. view is what the desk sees at this moment. */
  choose(product, view = this.view) {
    this.product = product;
    this.view = view;
    this.#run = Date.now();
    const blank = view.tags.filter((seen) => !seen.product && !seen.shelf);
    this.#resting = new Set(this.oneEach && blank.length === 1 ? [] : blank.map((seen) => seen.tag));
  }

  /** Takes what the desk sees now, and ties what is new. */
  async see(view) {
    this.view = view;
    await this.#send();
    const here = new Set(view.tags.map((seen) => seen.tag));
    for (const tag of this.#warned) if (!here.has(tag)) this.#warned.delete(tag);
    const newlyTaken = this.taken().filter((seen) => !this.#warned.has(seen.tag));
    newlyTaken.forEach((seen) => this.#warned.add(seen.tag));
    if (newlyTaken.length > 0) sound('bad');
    if (!this.product) return;
    const fresh = view.tags.filter((seen) => !seen.product && !seen.shelf && !this.#resting.has(seen.tag));
    if (this.oneEach && fresh.length > 1) {
      fresh.forEach((seen) => this.#resting.add(seen.tag));
      sound('bad');
    } else {
      await this.tie(fresh);
    }
  }

  /** The blank tags that are not tied without being asked for. */
  waiting() {
    return this.view.tags.filter((seen) => !seen.product && (!this.product || seen.shelf || this.#resting.has(seen.tag)));
  }

  /** The tags that had a product when they came. Those that have lain here since this tab tied them are not news. */
  taken() {
    const here = new Set(this.view.tags.map((seen) => seen.tag));
    for (const tie of this.ties) tie.left ||= !here.has(tie.tag) && tie.run !== this.#run;
    const own = new Set(this.ties.filter((tie) => !tie.left).map((tie) => tie.tag));
    return this.view.tags.filter((seen) => seen.product && !seen.shelf && !own.has(seen.tag));
  }

  /** How many have been tied since the last scan. */
  inRun() {
    return this.ties.filter((tie) => tie.run === this.#run).length;
  }

  /** Oldest first: {run, product, count}. */
  runs() {
    const runs = new Map();
    for (const { run, product } of this.ties) runs.set(run, { run, product, count: (runs.get(run)?.count ?? 0) + 1 });
    return [...runs.values()];
  }

  async tie(tags) {
    if (tags.length === 0 || !this.product) return;
    this.#unanswered.push(...tags.map((seen) => ({ tag: seen.tag, from: seen.product, product: this.product, run: this.#run })));
    if (this.oneEach) this.product = null;
    await this.#send();
  }

  async #send() {
    if (this.#unanswered.length === 0) return;
    const ties = this.#unanswered.splice(0, TIES_AT_ONCE);
    try {
      const { refused } = await post('/tagging/ties', { ties: ties.map(({ tag, from, product }) => ({ tag, from, to: product.key })) });
      const made = ties.filter((tie) => !refused.includes(tie.tag));
      this.#show(made, (tie) => tie.product.key);
      this.#keep([...this.ties, ...made]);
      sound(refused.length > 0 ? 'bad' : 'good');
    } catch (fault) {
      if (fault.status === 0 || fault.status >= 500) this.#unanswered.unshift(...ties);
      else this.product = null;
      throw fault;
    }
  }

  /** Gives tags back what they were tied to before. Resolves to how many somebody else has changed since. */
  async undo(ties) {
    const some = ties.slice(-TIES_AT_ONCE).reverse();
    const { refused } = await post('/tagging/ties', { ties: some.map(({ tag, from, product }) => ({ tag, from: product.key, to: from })) });
    some.forEach((tie) => this.#resting.add(tie.tag));
    this.#show(some, (tie) => tie.from);
    this.#keep(this.ties.filter((tie) => !some.includes(tie)));
    return refused.length;
  }

  /** Brings the view up to date without waiting for the next look. */
  #show(ties, productOf) {
    const changed = new Map(ties.map((tie) => [tie.tag, productOf(tie)]));
    this.view.tags = this.view.tags.map((seen) => (changed.has(seen.tag) ? { ...seen, product: changed.get(seen.tag) } : seen));
  }

  #keep(ties) {
    this.ties = ties.slice(-KEPT_TIES);
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(this.ties));
  }
}
