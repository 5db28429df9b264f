package changelog

import (
	"encoding/binary"

	"lbs/internal/base/wire"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

// Kind is what a change does.
type Kind byte

// The kinds of change. SellOut and Restock name no other field, so they
// cannot bring back an old one.
const (
	Put Kind = iota + 1
	Delete
	SellOut
	Restock
	// Forget is a Delete that also drops the source version.
	Forget
	// SetNights changes some nights of a calendar, and nothing of its resource.
	SetNights
	// Update changes some fields of a resource, if it exists. It names them because
	// an import that is under way will come before it, and may change the others.
	Update
)

// Change is one write to one resource.
type Change struct {
	Kind   Kind
	ID     string
	Record record.Record    // the whole result of a Put or an Update
	Nights calendar.Changes // of a SetNights
	// An Update took the fields in its Mask into the record whose fingerprint is Base.
	Mask *mask.Mask
	Base uint64
	// SourceVersion orders the changes that come from another system.
	SourceVersion string
}

// Rebased returns what an Update makes of another record than its Base.
func (c *Change) Rebased(current record.Record) record.Record {
	next := c.Mask.Apply(new(current.Resource()), new(c.Record.Resource()))
	return record.Append(nil, &next).Keeping(current)
}

// Removes reports whether c deletes its resource, and so its calendar.
func (c *Change) Removes() bool { return c.Kind == Delete || c.Kind == Forget }

// IsPartial reports whether c keeps some fields of its resource as they are.
func (c *Change) IsPartial() bool { return c.Kind == Update || c.Kind == SellOut || c.Kind == Restock }

// Size returns at least the bytes that c takes in an entry.
func (c *Change) Size() int {
	const kindAndLengths = 10
	return kindAndLengths + len(c.ID) + len(c.Record) + len(c.Nights) + len(c.SourceVersion) + len(c.appendUpdate(nil))
}

// Append encodes c as its kind(1), then its id, its record or nights, and its
// source version, each after its length. An Update ends with its base(8) and its mask.
func (c *Change) Append(dst []byte) []byte {
	dst = wire.AppendBytes(append(dst, byte(c.Kind)), c.ID)
	if c.Kind == SetNights {
		dst = wire.AppendBytes(dst, c.Nights)
	} else {
		dst = wire.AppendBytes(dst, c.Record)
	}
	return c.appendUpdate(wire.AppendBytes(dst, c.SourceVersion))
}

func (c *Change) appendUpdate(dst []byte) []byte {
	if c.Kind != Update {
		return dst
	}
	return c.Mask.Append(binary.LittleEndian.AppendUint64(dst, c.Base))
}

// ReadChange undoes Append.
func ReadChange(r *wire.Reader) Change {
	change := Change{Kind: Kind(r.Byte()), ID: r.Text()}
	body := r.Bytes()
	change.SourceVersion = r.Text()
	var damage error
	switch change.Kind {
	case Put:
		change.Record = body
		damage = change.Record.Check()
	case Update:
		change.Record = body
		change.Base = r.Uint64()
		change.Mask = new(mask.Read(r))
		damage = change.Record.Check()
	case SetNights:
		change.Nights = body
		_, damage = change.Nights.Decode(nil)
	case Delete, Forget, SellOut, Restock:
	default:
		damage = wire.ErrCorrupt
	}
	if damage != nil {
		r.Fail()
	}
	return change
}
