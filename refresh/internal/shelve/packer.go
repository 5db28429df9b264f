package shelve

import (
	"context"

	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/keyed"
)

// pageBytes holds about fifteen calendars of a year. A page has up to
// twice that, so that one which grows a little does not shed a tiny one.
const pageBytes = 16 << 10

// packer cuts entries, given in order, into pages. Neighbouring pages
// that are rewritten together are thus split and joined alike.
type packer struct {
	kind    generation.Kind
	run     uint32
	apart   keyed.Key
	rows    blob.Writer
	pending []keyed.Entry
	size    int // of pending
	written []generation.Page
}

// add leaves out an entry with no value.
func (p *packer) add(ctx context.Context, entry keyed.Entry) error {
	if len(entry.Value) == 0 {
		return nil
	}
	if entry.Key >= p.apart && len(p.pending) > 0 && p.pending[0].Key < p.apart {
		if err := p.skip(ctx); err != nil {
			return err
		}
	}
	p.pending = append(p.pending, entry)
	p.size += entry.Size()
	if p.size < 2*pageBytes {
		return nil
	}
	size := 0
	for i := 1; i < len(p.pending); i++ {
		size += p.pending[i-1].Size()
		if size >= pageBytes && p.pending[i].Key != p.pending[i-1].Key {
			return p.write(ctx, i)
		}
	}
	return nil
}

// skip ends the page, because what follows must not be on it.
func (p *packer) skip(ctx context.Context) error {
	if len(p.pending) == 0 {
		return nil
	}
	return p.write(ctx, len(p.pending))
}

// write makes a page of the first pending entries.
func (p *packer) write(ctx context.Context, count int) error {
	entries := p.pending[:count]
	p.pending = p.pending[count:]
	for _, entry := range entries {
		p.size -= entry.Size()
	}
	name := entries[0].Key.Name()
	page, err := generation.WritePage(ctx, &p.rows, p.kind, p.run, string(name[:]), keyed.EncodePage(entries))
	p.written = append(p.written, page)
	return err
}

func (p *packer) close(ctx context.Context) ([]generation.Page, error) {
	if err := p.skip(ctx); err != nil {
		return nil, err
	}
	return p.written, p.rows.Flush(ctx)
}
