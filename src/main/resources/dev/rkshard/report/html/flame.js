// The flame graph of CPU. It hangs from its root, so that zooming moves nothing above the frame.
if (data.nodes.length > 0) {
  const section = document.getElementById('cpu');
  const graph = section.querySelector('.flame');
  const ROW_PIXELS = 26;
  const NARROWEST_SHARE = 0.002;
  /** The parts that a node's calls add up to, and how much of some calls is in each. */
  const CALL_PARTS = { commands: calls => calls.inside, network: calls => calls.percent - calls.inside };
  let root;
  let zoomed;
  let shown;

  const frame = (parent, kind, name, percent = 0) => {
    const made = { parent, kind, name, percent, perSec: 0, inside: 0, depth: parent ? parent.depth + 1 : 0, children: [] };
    parent?.children.push(made);
    return made;
  };
  const lineage = inner => (inner ? [...lineage(inner.parent), inner] : []);
  const points = n => (n > 0 && n < 0.005 ? 'under 0.01' : n.toFixed(2));

  /** The frames under a part or client. Calls that have no row of their own are a frame too. */
  function path(calls) {
    const noun = calls.channel ? 'channel' : 'key';
    const steps = [['command', calls.command]];
    if (calls.pattern !== null && calls.pattern !== calls.key) steps.push(['pattern', calls.pattern]);
    if (calls.key !== null) steps.push([noun, calls.key]);
    else if (!calls.keyless) steps.push(['rest', calls.pattern === null ? `${noun} not known` : `other ${noun}s`]);
    return steps;
  }

  function charge(parent, steps, calls, percent) {
    for (const [kind, name] of steps) {
      parent = parent.children.find(child => child.kind === kind && child.name === name) ?? frame(parent, kind, name);
      parent.percent += percent;
      parent.perSec += calls.perSec;
      parent.inside += calls.inside;
    }
  }

  function grow(byClient) {
    const all = frame(null, 'all', `${count(data.nodes.length)} ${data.nodes.length === 1 ? 'node' : 'nodes'}`);
    for (const node of data.nodes) {
      all.percent += node.percent;
      const top = frame(all, 'node', node.name, node.percent);
      for (const { part, percent } of node.parts) {
        const share = node.calls.length > 0 && CALL_PARTS[part];
        if (share && byClient) continue;
        const parent = frame(top, part === 'unexplained' ? 'rest' : 'part', part, percent);
        if (share) node.calls.forEach(calls => charge(parent, path(calls), calls, share(calls)));
      }
      for (const calls of byClient ? node.calls : []) {
        const client = calls.client === null ? ['rest', 'other or unknown clients'] : ['client', calls.client];
        charge(top, [client, ...path(calls)], calls, calls.percent);
      }
    }
    return settle(all);
  }

  /** Puts the widest first, and fills the gap of calls that were left out for the page's size. */
  function settle(parent) {
    const gap = parent.percent - parent.children.reduce((sum, child) => sum + child.percent, 0);
    if (parent.children.length > 0 && gap > 0.01) frame(parent, 'rest', 'smaller calls', gap);
    parent.children.sort((a, b) => b.percent - a.percent).forEach(settle);
    return parent;
  }

  function describe(chosen) {
    const [, node, ...below] = lineage(chosen);
    const kind = ['all', 'rest'].includes(chosen.kind) ? '' : `${chosen.kind[0].toUpperCase()}${chosen.kind.slice(1)} `;
    tell(section, kind + clip(chosen.name, 300),
      [`${points(chosen.percent)} points`,
        below.length > 0 && `${percent(chosen.percent / node.percent)} of the node's CPU`,
        chosen.perSec > 0 && `~${rate(chosen.perSec)} calls/s`,
        chosen.perSec > 0 && `${rate(1e4 * chosen.inside / chosen.perSec)} µs a call inside the command`,
      ].filter(Boolean).join(' · '),
      below.length > 0 && [node, ...below].map(step => clip(step.name, 60)).join(' › '));
  }

  function place(chosen, left, width) {
    const button = element('button', element('span', chosen.name), element('small', chosen.percent.toFixed(1)));
    button.type = 'button';
    button.tabIndex = -1;
    button.dataset.kind = chosen.kind;
    button.classList.toggle('above', chosen.depth < zoomed.depth);
    button.setAttribute('aria-label', `${chosen.name}, ${points(chosen.percent)} points`);
    Object.assign(button.style, { left: `${100 * left}%`, width: `${100 * width}%`, top: `${chosen.depth * ROW_PIXELS}px` });
    button.addEventListener('pointerenter', () => describe(chosen));
    button.addEventListener('focus', () => {
      shown.forEach(other => { other.tabIndex = other === button ? 0 : -1; });
      describe(chosen);
    });
    button.addEventListener('click', () => zoom(chosen === zoomed ? chosen.parent ?? root : chosen, chosen));
    button.addEventListener('keydown', event => steer(event, chosen));
    shown.set(chosen, button);
    if (chosen.depth < zoomed.depth) return;
    for (const child of chosen.children) {
      const share = child.percent / zoomed.percent;
      if (share >= NARROWEST_SHARE) place(child, left, share);
      left += share;
    }
  }

  function steer(event, from) {
    const row = [...shown.keys()].filter(other => other.depth === from.depth);
    const moves = {
      ArrowLeft: row[row.indexOf(from) - 1],
      ArrowRight: row[row.indexOf(from) + 1],
      ArrowUp: from.parent,
      ArrowDown: from.children.find(child => shown.has(child)),
    };
    if (event.key === 'Escape') {
      zoom(root, from);
    } else if (event.key in moves) {
      event.preventDefault();
      shown.get(moves[event.key])?.focus();
    }
  }

  function zoom(to, focused) {
    zoomed = to;
    shown = new Map();
    lineage(to).forEach(step => place(step, 0, 1));
    graph.replaceChildren(...shown.values());
    graph.style.height = `${ROW_PIXELS * (1 + Math.max(...[...shown.keys()].map(other => other.depth)))}px`;
    shown.get(to).tabIndex = 0;
    if (focused) (shown.get(focused) ?? shown.get(to)).focus();
  }

  offerMeasures(section, view => view === 'commands' || data.nodes.some(node => node.calls.some(calls => calls.client !== null)), view => {
    root = grow(view === 'clients');
    zoom(root);
    let widest = root;
    while (shown.has(widest.children[0]) && (widest.depth < 2 || widest.children[0].kind !== 'rest')) widest = widest.children[0];
    describe(widest);
  });
}
