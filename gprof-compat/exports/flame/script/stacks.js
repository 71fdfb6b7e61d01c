// All stacks as one tree, and the time in each of its nodes.
import { NONE, holderOfSite, profile } from "./profile.js";

/**
 * Nodes are numbered depth first, so a node's descendants are those after it and before its end.
 * Node 0 is the root, which is in no function.
 * @typedef {object} Tree
 * @property {number} size
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} fn
 * @property {Int32Array} site With inlined functions left out, the site may be in one of them.
 * @property {Uint8Array} isInlined
 * @property {Int32Array} place Where each of the profile's nodes is in this tree.
 *
 * @typedef {{self: Float64Array, total: Float64Array}} Amounts By node, or by function.
 */

/**
 * Gives each inlined function a node of its own, or none. Parents still come first.
 * @param {boolean} withInlined
 */
function listNodes(withInlined) {
  const parents = [NONE], sites = [NONE], places = new Int32Array(profile.nodes.site.length);
  /** @type {(site: number, parent: number) => number} */
  const add = (site, parent) => {
    const outer = withInlined ? profile.sites.outer[site] : NONE;
    parents.push(outer === NONE ? parent : add(outer, parent));
    return sites.push(site) - 1;
  };
  profile.nodes.parent.forEach((parent, node) => {
    places[node] = add(profile.nodes.site[node], parent === NONE ? 0 : places[parent]);
  });
  return { parents, sites, places };
}

/**
 * @param {boolean} withInlined
 * @returns {Tree}
 */
export function buildTree(withInlined) {
  const { parents, sites, places } = listNodes(withInlined);
  const size = parents.length, column = () => new Int32Array(size);
  const sizes = column().fill(1), numbers = column(), nextChild = column();
  for (let listed = size - 1; listed > 0; listed--) sizes[parents[listed]] += sizes[listed];

  const parent = column(), end = column(), fn = column(), site = column();
  const isInlined = new Uint8Array(size);
  [parent[0], end[0], fn[0], site[0], nextChild[0]] = [NONE, size, NONE, NONE, 1];
  for (let listed = 1; listed < size; listed++) {
    const node = (numbers[listed] = nextChild[parents[listed]]);
    end[node] = nextChild[parents[listed]] = node + sizes[listed];
    nextChild[listed] = node + 1;
    parent[node] = numbers[parents[listed]];
    site[node] = sites[listed];
    fn[node] = (withInlined ? profile.sites.function : holderOfSite)[site[node]];
    isInlined[node] = Number(withInlined && profile.sites.outer[site[node]] !== NONE);
  }
  return { size, parent, end, fn, site, isInlined, place: places.map((listed) => numbers[listed]) };
}

/**
 * @param {Tree} tree
 * @param {Float64Array} self
 * @returns {Amounts}
 */
export function withTotals(tree, self) {
  const total = self.slice();
  for (let node = tree.size - 1; node > 0; node--) total[tree.parent[node]] += total[node];
  return { self, total };
}

/**
 * @param {Tree} tree
 * @param {boolean[]} isChosen By labels.
 */
export function weighTree(tree, isChosen) {
  const { labels, node, amount } = profile.samples, self = new Float64Array(tree.size);
  for (let sample = 0; sample < amount.length; sample++)
    if (isChosen[labels[sample]]) self[tree.place[node[sample]]] += amount[sample];
  return withTotals(tree, self);
}

/**
 * The nodes of the wanted functions, but for those within another such node.
 * @param {Tree} tree
 * @param {(fn: number) => boolean} isWanted
 */
export function outermostNodes(tree, isWanted) {
  const nodes = [];
  for (let node = 1; node < tree.size; node++) {
    if (!isWanted(tree.fn[node])) continue;
    nodes.push(node);
    node = tree.end[node] - 1;
  }
  return nodes;
}
