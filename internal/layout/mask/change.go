package mask

import (
	"encoding/binary"
	"slices"

	"lbs/index/resource"
	"lbs/internal/base/fold"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
)

// Between returns the least mask that turns one state of a resource into another.
func Between(before, after *resource.Resource) Mask {
	// Tags and attributes are compared one by one.
	m := Mask{Fields: fieldsWhere(func(f *record.Field) bool { return Field(f.Bit)&(Tags|Attributes) == 0 && !f.Same(before, after) })}
	if !slices.Equal(before.Tags, after.Tags) {
		m.AddedTags = tagsWithout(after.Tags, before.Tags)
		m.RemovedTags = tagsWithout(before.Tags, after.Tags)
		// Adding and removing cannot change the order or the spelling.
		if !slices.Equal(m.retag(before.Tags), after.Tags) {
			m.Fields |= Tags
		}
	}
	for name := range before.Attributes {
		if _, kept := after.Attributes[name]; !kept {
			m.Attributes = append(m.Attributes, name)
		}
	}
	for name := range after.Attributes {
		if !sameAttribute(before, after, name) {
			m.Attributes = append(m.Attributes, name)
		}
	}
	return m
}

// Touched returns the fields that the mask names, wholly or in part.
func (m Mask) Touched() Field {
	fields := m.Fields
	if len(m.Attributes) > 0 {
		fields |= Attributes
	}
	if len(m.AddedTags)+len(m.RemovedTags) > 0 {
		fields |= Tags
	}
	return fields
}

func sameAttribute(a, b *resource.Resource, name string) bool {
	ofA, inA := a.Attributes[name]
	ofB, inB := b.Attributes[name]
	return inA == inB && ofA == ofB
}

// Revert takes back the change from before to after, which need hold only the
// fields that differ. It leaves alone what has another value in current than in
// after, and the fields that are known to have been written since. whole is false if there were any.
func Revert(current, before, after *resource.Resource, written Field) (reverted resource.Resource, whole bool) {
	change := Between(after, before)
	back := Mask{Fields: change.Fields &^ (written | Between(after, current).Fields | Tags)}
	for _, name := range change.Attributes {
		if written&Attributes == 0 && sameAttribute(after, current, name) {
			back.Attributes = append(back.Attributes, name)
		}
	}
	whole = back.Fields == change.Fields&^Tags && len(back.Attributes) == len(change.Attributes)
	switch {
	case slices.Equal(before.Tags, after.Tags):
	case written&Tags != 0:
		whole = false
	case slices.Equal(after.Tags, current.Tags):
		back.Fields |= Tags // which also restores their order
	default:
		back.AddedTags = change.AddedTags
		back.RemovedTags = change.RemovedTags
	}
	return back.Apply(current, before), whole
}

// retag returns some tags without the mask's removed ones, and with its added ones at the end.
func (m Mask) retag(tags []string) []string {
	if len(m.AddedTags)+len(m.RemovedTags) == 0 {
		return tags
	}
	kept := tagsWithout(tags, m.RemovedTags)
	held := keysOf(kept)
	for _, tag := range m.AddedTags {
		if key := fold.Key(tag); !held[key] {
			held[key] = true
			kept = append(kept, tag)
		}
	}
	return kept
}

// tagsWithout returns, in a new slice, the tags that are not among some others, without regard to case.
func tagsWithout(tags, others []string) []string {
	unwanted := keysOf(others)
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return unwanted[fold.Key(tag)] })
}

func keysOf(tags []string) map[string]bool {
	keys := make(map[string]bool, len(tags))
	for _, tag := range tags {
		keys[fold.Key(tag)] = true
	}
	return keys
}

// Append encodes m for the change log:
//
//	fields, a varint | attributes | added tags | removed tags, each a count and then texts after their lengths
func (m Mask) Append(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(m.Fields))
	for _, texts := range [...][]string{m.Attributes, m.AddedTags, m.RemovedTags} {
		dst = binary.AppendUvarint(dst, uint64(len(texts)))
		for _, text := range texts {
			dst = wire.AppendBytes(dst, text)
		}
	}
	return dst
}

// Read undoes Append.
func Read(r *wire.Reader) Mask {
	readTexts := func() (texts []string) {
		for range r.Count(1) {
			texts = append(texts, r.Text())
		}
		return texts
	}
	return Mask{Fields: Field(r.Uvarint()), Attributes: readTexts(), AddedTags: readTexts(), RemovedTags: readTexts()}
}
