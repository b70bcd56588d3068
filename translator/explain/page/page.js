'use strict';
// The user's text reaches the page only as text nodes and attribute values.
const data = JSON.parse(document.getElementById('data').textContent);
const byId = id => document.getElementById(id);
const state = { view: data.fused, file: 0, target: 0, chosen: {} };

function make(parent, tag, attributes = {}, text = '') {
  const isSvg = tag === 'svg' || parent instanceof SVGElement;
  const node = isSvg ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function pressable(node, action) {
  node.addEventListener('click', action);
  node.addEventListener('keydown', event => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    action();
  });
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const sweeps = () => state.view.functions.flatMap(each => each.sweeps);
const isAt = (place, at) => Boolean(place && at) && place.file === at.file && place.line === at.line;
const defines = (call, at) => Boolean(call.definition && at) && call.definition.file === at.file &&
  call.definition.line <= at.line && at.line <= call.definition.last_line;

// Source and generated code

function showTabs(id, names, current, choose) {
  byId(id).replaceChildren();
  names.forEach((name, number) => {
    make(byId(id), 'button', { 'aria-pressed': number === current }, name).addEventListener('click', () => {
      [...byId(id).children].forEach((tab, at) => tab.setAttribute('aria-pressed', at === number));
      choose(number);
      light();
    });
  });
}

function showLines(pane, text) {
  pane.replaceChildren();
  pane.removeAttribute('aria-activedescendant');
  text.replace(/\n$/, '').split('\n').forEach((line, at) => {
    const style = /^\s*\/\//.test(line) ? 'line comment' : 'line';
    make(pane, 'div', { class: style, role: 'option', id: `${pane.id}-${at + 1}`, 'data-number': at + 1 }, line);
  });
}

function showSource(file) {
  state.file = file;
  showLines(byId('source'), state.view.files[file].text);
  [...byId('source-tabs').children].forEach((tab, at) => tab.setAttribute('aria-pressed', at === file));
  for (const remark of state.view.remarks) {
    if (remark.at.file === file) byId(`source-${remark.at.line}`).classList.add('remarked');
  }
}

// The kernel that each generated line is part of, if any.
function ownersOf(text) {
  const kernels = new Set(sweeps().map(sweep => sweep.kernel));
  const ending = /_(dense|general|partials|interior|lanes|rows|blocks|in_tile|together|prologue|body|pass\d+)(_.*)?$/;
  let owner = null;
  return text.split('\n').map(line => {
    const head = /^[A-Za-z_][^=]*?(\w+)\(/.exec(line);
    if (head) owner = [head[1], head[1].replace(ending, '')].find(name => kernels.has(name)) ?? null;
    const own = owner;
    if (line.startsWith('}') || (head && line.endsWith('}'))) owner = null;
    return own;
  });
}

function showGenerated(target) {
  state.target = target;
  const file = state.view.generated[target];
  state.owners = ownersOf(file.text);
  showLines(byId('generated'), file.text);
}

function selectable(pane, choose) {
  const select = line => {
    if (!line) return;
    pane.querySelector('[aria-selected="true"]')?.removeAttribute('aria-selected');
    line.setAttribute('aria-selected', true);
    pane.setAttribute('aria-activedescendant', line.id);
    line.scrollIntoView({ block: 'nearest', inline: 'start' });
    choose(Number(line.dataset.number));
  };
  pane.addEventListener('click', event => select(event.target.closest('.line')));
  pane.addEventListener('keydown', event => {
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const present = Number(pane.querySelector('[aria-selected="true"]')?.dataset.number ?? 0);
    select(pane.children[Math.min(Math.max(present + step, 1), pane.children.length) - 1]);
  });
}

// The graph: a row for each call, in the order that the sweeps run.

function drawEdges(svg, rows) {
  for (const edge of state.view.edges) {
    for (const to of rows.filter(row => row.call === edge.to)) {
      const sources = rows.filter(row => row.call === edge.from);
      const from = sources.find(row => row.sweep === to.sweep) ?? sources[0];
      if (!from) continue;
      const style = from.sweep === to.sweep ? 'edge inside' : 'edge';
      const isNext = rows.indexOf(to) === rows.indexOf(from) + 1;
      const bulge = 205 + Math.min(Math.abs(rows.indexOf(to) - rows.indexOf(from)), 6) * 16;
      const middle = (from.y + to.y) / 2 + 13;
      const path = isNext ? `M30 ${from.y + 26}V${to.y}m-4 -7l4 7l4 -7`
        : `M190 ${from.y + 13}C${bulge} ${from.y + 13} ${bulge} ${to.y + 13} 190 ${to.y + 13}m7 -4l-7 4l7 4`;
      make(svg, 'path', { class: style, d: path });
      const name = edge.stream + (edge.is_gathered ? ', gathered' : '');
      const place = isNext ? { x: 38, y: from.y + 39 } : { x: 196 + (bulge - 190) * 0.75, y: middle };
      if (!isNext || !to.hasLabel) make(svg, 'text', { class: 'faint', ...place }, name);
      to.hasLabel ||= isNext;
    }
  }
}

function drawFunction(host) {
  make(byId('graph'), 'h3', {}, host.name);
  const svg = make(byId('graph'), 'svg', { width: 350, role: 'group', 'aria-label': host.name });
  const rows = [];
  let y = 6;
  for (const sweep of host.sweeps) {
    const height = sweep.calls.length * 46;
    const box = make(svg, 'g', { class: 'sweep', tabindex: 0, role: 'button', 'aria-label': `kernel ${sweep.kernel}` });
    box.sweep = sweep;
    make(box, 'rect', { x: 1, y, width: 346, height, rx: 8 });
    make(box, 'text', { x: 340, y: y + 16, class: 'faint', 'text-anchor': 'end' }, `${sweep.bytes} bytes an element`);
    pressable(box, () => choose({ calls: sweep.calls, sweep }));
    sweep.calls.forEach((call, at) => {
      const row = { call, sweep, y: y + 10 + at * 46 };
      const own = state.view.calls[call];
      const node = make(svg, 'g', { class: 'call', tabindex: 0, role: 'button', 'aria-label': `${own.name}, line ${own.at.line}` });
      node.call = call;
      make(node, 'rect', { x: 12, y: row.y, width: 178, height: 26, rx: own.kind === 'reduction' ? 13 : 4 });
      make(node, 'text', { x: 22, y: row.y + 17 }, own.name.length > 19 ? `${own.name.slice(0, 18)}\u2026` : own.name);
      make(node, 'text', { x: 182, y: row.y + 17, class: 'faint', 'text-anchor': 'end' }, own.at.line);
      pressable(node, () => choose({ calls: [call], sweep }));
      rows.push(row);
    });
    if (host.refusals.some(each => sweep.calls.includes(each.later)) && state.view === data.fused)
      make(svg, 'text', { x: 340, y: y - 6, class: 'apart', 'text-anchor': 'end' }, 'not fused');
    y += height + 22;
  }
  drawEdges(svg, rows);
  svg.setAttribute('height', y - 10);
}

// What is chosen

function showTree(parent, reduction) {
  const list = values => values.map(count => count.toLocaleString('en')).join(' \u2192 ');
  make(parent, 'p', {}, `Passes${reduction.is_example ? ', for example' : ''}: ${list(reduction.cpu)} on a CPU, ${list(reduction.gpu)} on a GPU.`);
  const back = make(parent, 'button', {}, 'Back');
  const next = make(parent, 'button', { id: 'step' }, 'Step');
  const caption = make(parent, 'span', { id: 'caption' });
  const svg = make(parent, 'svg', { width: 350, height: 128, role: 'img', 'aria-label': 'The tree within a part' });
  const draw = step => {
    svg.replaceChildren();
    const middle = (level, at) => (at + 0.5) * 43 * 2 ** level;
    for (let level = 0; level <= step; level++) {
      for (let at = 0; at < 8 >> level; at++) {
        const x = middle(level, at), y = 6 + level * 33, first = at << level;
        for (const child of level > 0 ? [2 * at, 2 * at + 1] : [])
          make(svg, 'line', { class: 'branch', x1: x, y1: y, x2: middle(level - 1, child), y2: y - 13 });
        const value = make(svg, 'g', { class: level === step ? 'value lit' : 'value' });
        make(value, 'rect', { x: x - 18, y, width: 36, height: 20, rx: 4 });
        make(value, 'text', { x, y: y + 14, 'text-anchor': 'middle' }, level > 0 ? `${first}\u2013${first + 2 ** level - 1}` : first);
      }
    }
    caption.textContent = step === 0 ? 'Eight threads each hold a value.' : `Step ${step}: ${counted(8 >> step, 'call')} of ${reduction.kernel}.`;
    back.onclick = () => draw(Math.max(step - 1, 0));
    next.onclick = () => draw(Math.min(step + 1, 3));
  };
  draw(0);
}

function showDetails() {
  const { calls = [], sweep, at } = state.chosen;
  const details = byId('details');
  details.replaceChildren();
  const say = (text, style = '') => make(details, 'p', { class: style }, text);
  const list = (label, items) => items.length > 0 && say(`${label}: ${items.join(', ')}.`);
  const name = call => `${state.view.calls[call].name} (line ${state.view.calls[call].at.line})`;
  for (const remark of state.view.remarks) {
    if (at ? isAt(remark.at, at) : calls.some(call => defines(state.view.calls[call], remark.at)))
      say(`Line ${remark.at.line}: ${remark.text}.`, 'refused');
  }
  if (!sweep) {
    if (details.children.length === 0) say(`Choose a line, a call or a sweep. Tab and the arrow keys work too. ${state.view.notes}`);
    return;
  }
  make(details, 'h3', {}, sweep.kernel);
  say(`Moves ${sweep.bytes} bytes an element${sweep.calls.length > 1 ? `, and ${sweep.unfused_bytes} unfused` : ''}.` +
    (sweep.intensity ? ` It does ${counted(sweep.operations, 'operation')}, ${sweep.intensity.toFixed(2)} for each byte` +
      (sweep.has_open_loop ? ', if each loop of unknown length turns once.' : '.') : ''));
  if (sweep.lanes) {
    say(sweep.lanes.count ? `A CPU with AVX-512 runs it in ${sweep.lanes.count} lanes.`
      : `A CPU runs it one element at a time, because ${sweep.lanes.why_scalar}.`);
    list('Reads a lane at a time', sweep.lanes.gathered);
  }
  list('Stores', sweep.stores);
  list('Specialised for', sweep.specialised);
  list('Never stores', sweep.never_stores);
  list('Needs, at run time', sweep.conditions);
  sweep.exchanges.forEach(each => say(`Exchanges ${each}.`));
  sweep.all_to_all.forEach(cause => say(`All-to-all traffic, because ${cause}.`, 'refused'));
  sweep.why_stored.forEach(why => say(`${why}.`));
  for (const each of state.view === data.fused ? state.view.functions.flatMap(host => host.refusals) : []) {
    if (!sweep.calls.includes(each.earlier) && !sweep.calls.includes(each.later)) continue;
    say(`${name(each.earlier)} and ${name(each.later)} stay apart because ${each.cause}.`, 'refused');
    say(`Edit: ${each.edit}.`);
  }
  if (sweep.reduction) showTree(details, sweep.reduction);
}

function lightLines(pane, isLit, isPreferred = () => false) {
  const lines = [...pane.children];
  lines.forEach((line, at) => line.classList.toggle('lit', isLit(at)));
  const first = lines.find((line, at) => isLit(at) && isPreferred(at)) ?? pane.querySelector('.lit');
  if (first && pane.id !== state.chosen.pane) pane.scrollTop = first.offsetTop - pane.clientHeight / 4;
}

function light() {
  const { calls = [], sweep, at, isInKernel } = state.chosen;
  const own = calls.map(call => state.view.calls[call]);
  const origins = state.view.generated[state.target].origins;
  lightLines(byId('source'), line => {
    const here = { file: state.file, line: line + 1 };
    return isAt(here, at) || own.some(call => isAt(call.at, here) || (!isInKernel && defines(call, here)));
  });
  const hasLines = isInKernel && origins.some(origin => isAt(origin, at));
  const isOfSweep = line => Boolean(sweep) && state.owners[line] === sweep.kernel;
  lightLines(byId('generated'), hasLines ? line => isAt(origins[line], at) : isOfSweep, isOfSweep);
  for (const node of byId('graph').querySelectorAll('[tabindex]'))
    node.classList.toggle('lit', node.sweep ? node.sweep === sweep : calls.includes(node.call));
  showDetails();
  byId('graph').querySelector('.call.lit')?.scrollIntoView({ block: 'nearest' });
}

function choose(chosen) {
  state.chosen = chosen;
  const place = chosen.at ?? state.view.calls[chosen.calls[0]]?.at;
  if (place && place.file !== state.file) showSource(place.file);
  light();
}

function chooseLine(at, pane, kernel) {
  const numbers = test => state.view.calls.flatMap((call, number) => test(call) ? [number] : []);
  const defined = numbers(call => defines(call, at));
  let calls = defined.length > 0 ? defined : numbers(call => isAt(call.at, at));
  const sweep = sweeps().find(each => each.kernel === kernel) ?? sweeps().find(each => each.calls.includes(calls[0]));
  if (calls.length === 0 && sweep) calls = sweep.calls;
  choose({ calls, sweep, at, pane, isInKernel: Boolean(at) && (defined.length > 0 || calls.length === 0) });
}

function showView() {
  const earlier = state.chosen;
  const places = (earlier.calls ?? []).map(call => state.view.calls[call].at);
  state.view = byId('fused').checked ? data.fused : data.unfused;
  const calls = new Set(sweeps().flatMap(sweep => sweep.calls));
  byId('summary').textContent = `${counted(calls.size, 'call')} in ${counted(sweeps().length, 'sweep')} over memory`;
  const titles = { cpp: 'C++', cl: 'OpenCL', cu: 'CUDA', hip: 'HIP' };
  showTabs('generated-tabs', state.view.generated.map(file => titles[file.name.split('.').pop()]), state.target, showGenerated);
  showGenerated(state.target);
  byId('graph').replaceChildren();
  state.view.functions.forEach(drawFunction);
  chooseLine(earlier.at ?? places[0]);
}

document.title = `${data.fused.files[0].name} - Freshet`;
byId('title').textContent = data.fused.files[0].name;
const shade = () => document.documentElement.classList.toggle('dark', byId('dark').checked);
byId('dark').checked = matchMedia('(prefers-color-scheme: dark)').matches;
byId('dark').addEventListener('change', shade);
shade();
byId('fused').addEventListener('change', showView);
selectable(byId('source'), line => chooseLine({ file: state.file, line }, 'source'));
selectable(byId('generated'), line =>
  chooseLine(state.view.generated[state.target].origins[line - 1] ?? undefined, 'generated', state.owners[line - 1]));
if (data.fused.files.length > 1) showTabs('source-tabs', data.fused.files.map(file => file.name), 0, showSource);
showSource(0);
showView();
