// Size against heat for the top keys. A key that lacks either figure lies in a band beside the axis.
{
  const BAND = 22;
  const MARGIN = { left: 62, right: 26, top: 12, bottom: 38 };
  const CHARACTER_WIDTH = 6.7;
  const section = document.getElementById('keys');
  const chart = section.querySelector('svg');
  const keys = [...data.keys].sort((a, b) => b.flagged - a.flagged);
  const byCounter = !keys.some(key => key.requests > 0) && keys.some(key => key.lfu > 0);
  const heatOf = key => (byCounter ? key.lfu : key.requests);

  function add(tag, attributes, text = '') {
    const node = document.createElementNS(chart.namespaceURI, tag);
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
    node.textContent = text;
    return chart.appendChild(node);
  }

  /** A logarithmic axis from one pixel to another, which ends on powers of the base. */
  function axis(values, base, from, to, roomForTick) {
    const powers = values.filter(value => value > 0).map(value => Math.log(value) / Math.log(base));
    const low = Math.floor(Math.min(...powers));
    const high = Math.floor(Math.max(...powers)) + 1;
    const step = Math.ceil((high - low) * roomForTick / Math.abs(to - from));
    const ticks = [];
    for (let power = low; power <= high; power += step) ticks.push(base ** power);
    return { ticks, at: value => from + (Math.log(value) / Math.log(base) - low) / (high - low) * (to - from) };
  }

  function drawAxes() {
    const [left, right] = [MARGIN.left, chart.clientWidth - MARGIN.right];
    const [top, bottom] = [MARGIN.top, chart.clientHeight - MARGIN.bottom];
    const x = axis([...keys.map(key => key.bytes), data.maxKeyBytes], 4, left + BAND + 18, right, 56);
    const y = axis([...keys.map(heatOf), byCounter ? 1 : data.maxKeyRequests], byCounter ? 2 : 10, bottom - BAND - 18, top, 24);
    add('rect', { class: 'band', x: left, y: bottom - BAND, width: right - left, height: BAND });
    add('rect', { class: 'band', x: left, y: top, width: BAND, height: bottom - top });
    add('text', { x: left - 6, y: bottom - 7, 'text-anchor': 'end' }, keys.some(key => heatOf(key) === null) ? 'no data' : '0');
    if (keys.every(key => heatOf(key) === null)) {
      add('text', { class: 'name', x: (left + right) / 2, y: (top + bottom) / 2, 'text-anchor': 'middle' }, 'Heat was not measured');
    }
    add('text', { x: left + BAND / 2, y: bottom + 15, 'text-anchor': 'middle' }, '-');
    for (const tick of x.ticks) {
      add('line', { x1: x.at(tick), x2: x.at(tick), y1: top, y2: bottom });
      add('text', { x: x.at(tick), y: bottom + 15, 'text-anchor': 'middle' }, bytes(tick).replace('.0', ''));
    }
    for (const tick of y.ticks) {
      add('line', { x1: left, x2: right, y1: y.at(tick), y2: y.at(tick) });
      add('text', { x: left - 6, y: y.at(tick) + 4, 'text-anchor': 'end' }, tick.toLocaleString('en-US'));
    }
    const sizeLimit = x.at(data.maxKeyBytes);
    add('line', { class: 'limit', x1: sizeLimit, x2: sizeLimit, y1: top, y2: bottom });
    if (!byCounter) {
      const heatLimit = y.at(data.maxKeyRequests);
      add('line', { class: 'limit', x1: left, x2: right, y1: heatLimit, y2: heatLimit });
    }
    add('text', { x: (left + right) / 2, y: bottom + 33, 'text-anchor': 'middle' }, 'Size (dashed lines are limits)');
    add('text', { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, 'text-anchor': 'middle' },
      byCounter ? 'LFU counter (a rank, not a rate)' : 'Requests/s');
    return key => ({
      x: key.bytes > 0 ? x.at(key.bytes) : left + BAND / 2,
      y: heatOf(key) > 0 ? y.at(heatOf(key)) : bottom - BAND / 2,
    });
  }

  /** Names a key beside its mark, or a line or two above if that place is taken. */
  function label(key, { x, y }, taken) {
    const leftward = x > chart.clientWidth / 2;
    const text = clip(key.name, Math.min(32, Math.floor(chart.clientWidth / 2.6 / CHARACTER_WIDTH)));
    const width = text.length * CHARACTER_WIDTH;
    const start = leftward ? x - 12 - width : x + 12;
    const line = [y, y - 14, y - 28].find(candidate => taken.every(other =>
      Math.abs(other.line - candidate) >= 13 || other.start > start + width || other.end < start));
    if (line !== undefined) {
      taken.push({ line, start, end: start + width });
      add('text', { class: 'name', x: leftward ? x - 12 : start, y: line + 4, 'text-anchor': leftward ? 'end' : 'start' }, text);
    }
  }

  function draw() {
    chart.replaceChildren();
    const place = drawAxes();
    const marks = keys.toReversed().map(key => {
      const { x, y } = place(key);
      const name = { role: 'img', 'aria-label': key.name };
      return key.flagged
        ? add('path', { ...name, class: 'flag', d: `M${x} ${y - 8}l8 8-8 8-8-8z` })
        : add('circle', { ...name, cx: x, cy: y, r: 5 });
    }).reverse();
    const taken = [];
    keys.filter(key => key.flagged).slice(0, 8).forEach(key => label(key, place(key), taken));
    explorable(marks, index => {
      const key = keys[index];
      tell(section, clip(key.name, 200),
        [key.size, key.lfu > 0 && !key.requests ? `LFU counter ${key.lfu}` : figure('requests', key.requests)].join(' · '),
        `Slot ${key.slot} on ${data.shards[data.slots.owner[key.slot]]?.name ?? 'an unknown shard'}`);
    });
  }

  if (keys.length > 0) {
    draw();
    followWidth(chart, draw);
  } else {
    chart.remove();
    tell(section, 'No keys were found.');
  }
}
