// Sorting and filtering.
{
  const collator = new Intl.Collator('en', { numeric: true });

  /** The number in a cell such as "~1,200", "18.8 MiB" or "<1%"; NaN if it was not measured. */
  function amount(text) {
    const [, below, digits, unit] = text.match(/^[~±≥]?(<)?([\d,.]+) ?(\w*)/) ?? [];
    return parseFloat(digits?.replaceAll(',', '')) * 1024 ** Math.max(0, BYTE_UNITS.indexOf(unit)) * (below ? 0.5 : 1);
  }

  for (const section of document.querySelectorAll('.listing')) {
    const body = section.querySelector('tbody');
    const rows = [...body.rows];
    const headings = [...section.querySelectorAll('th')];

    headings.forEach((heading, column) => {
      const button = element('button', heading.textContent);
      const figures = heading.classList.contains('n');
      heading.replaceChildren(button);
      button.addEventListener('click', () => {
        const descending = heading.hasAttribute('aria-sort') ? heading.getAttribute('aria-sort') === 'ascending' : figures;
        headings.forEach(other => other.removeAttribute('aria-sort'));
        heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
        const sign = descending ? -1 : 1;
        const value = row => (figures ? amount(row.cells[column].textContent) : row.cells[column].textContent);
        // What was not measured comes last either way.
        const order = (a, b) => (figures ? isNaN(a) - isNaN(b) || sign * (a - b) || 0 : sign * collator.compare(a, b));
        body.append(...rows.toSorted((a, b) => order(value(a), value(b))));
      });
    });

    const extent = section.querySelector('.count');
    const all = extent.textContent;
    section.querySelector('input').addEventListener('input', event => {
      const wanted = event.target.value.trim().toLowerCase();
      rows.forEach(row => { row.hidden = ![...row.cells].some(cell => cell.textContent.toLowerCase().includes(wanted)); });
      extent.textContent = wanted ? `${count(rows.filter(row => !row.hidden).length)} matching in ${all}` : all;
    });
  }
}
