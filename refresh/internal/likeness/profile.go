package likeness

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"lbs/internal/layout/record"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// Limits on what is read of a record.
const (
	maxNames     = 4
	maxPhones    = 4
	maxTextBytes = 512
)

// role is what an attribute holds, by its name.
type role uint8

const (
	otherRole role = iota
	nameRole
	addressRole
	phoneRole
)

func roleOf(attribute string) role {
	lower := strings.ToLower(attribute)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(lower, part) })
	}
	switch {
	case lower == "brand":
		return otherRole // All of a chain have it, and so has its cash machine.
	case words.IsName([]byte(attribute)):
		return nameRole
	case has("phone", "mobile", "电话", "手机") || strings.HasPrefix(lower, "tel") || strings.HasSuffix(lower, "_tel"):
		return phoneRole
	case has("mail", "web", "url", "city", "state", "province", "country", "post", "zip"):
		return otherRole
	case has("addr", "street", "housenumber", "house_number", "地址"):
		return addressRole
	}
	return otherRole
}

// texts are the parts of a record that are compared.
type texts struct{ names, addresses, phones [][]byte }

// textsOf returns those of a record, which are valid until the next call.
func (m *Matcher) textsOf(r record.Record) *texts {
	if m.roles == nil {
		m.roles = map[string]role{}
	}
	t := &m.texts
	*t = texts{names: append(t.names[:0], r.Name()), addresses: t.addresses[:0], phones: t.phones[:0]}
	r.AnyAttribute(func(attribute, value []byte) bool {
		itsRole, known := m.roles[string(attribute)]
		if !known {
			if !m.Private.Has(string(attribute)) {
				itsRole = roleOf(string(attribute))
			}
			m.roles[string(attribute)] = itsRole
		}
		value = value[:min(len(value), maxTextBytes)]
		switch {
		case itsRole == nameRole && len(t.names) < maxNames:
			t.names = append(t.names, value)
		case itsRole == addressRole && len(t.addresses) < maxNames:
			t.addresses = append(t.addresses, value)
		case itsRole == phoneRole && len(t.phones) < maxPhones:
			t.phones = append(t.phones, value)
		}
		return false
	})
	return t
}

// phoneDigits end a number, whatever codes of country and area come before them.
const phoneDigits = 7

// appendPhones appends the key of each number in a text.
func appendPhones(keys []key, text []byte) []key {
	isBetween := func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune(",;/|，；、", r) }
	for number := range bytes.FieldsFuncSeq(text, isBetween) {
		digits := make([]rune, 0, 2*phoneDigits)
		for _, r := range string(number) {
			if '0' <= r && r <= '9' {
				digits = append(digits, r)
			}
		}
		if len(digits) >= phoneDigits {
			keys = append(keys, keyOf(digits[len(digits)-phoneDigits:]).whole())
		}
	}
	return keys
}

// profile is a record as it is scored.
type profile struct {
	names []name
	// namesakes is how many of its block have its whole name, itself too.
	namesakes int32
	// These have the keys of words, and of pairs of characters.
	branch, street []key
	// numbers are those of its address, and houseNumber the one of them that is the house's, or 0.
	numbers     []key
	houseNumber key
	phones      []key
	// filed is what its category says that it is, named what its name says, and branchNamed its branch.
	filed, named lexicon.Kinds
	// isGate is true if its branch is an entrance, as in 人民公园(东门).
	isGate bool
}

func (m *Matcher) profileOf(b *Block, i int) *profile {
	if b.profiles[i] != nil {
		return b.profiles[i]
	}
	r := b.Members[i].Record
	texts := m.textsOf(r)
	p := &profile{names: make([]name, 0, len(texts.names)), filed: traits.KindsFiled(r)}
	b.profiles[i] = p
	for _, text := range texts.names {
		core, branch := splitBranch(text)
		m.name.read(&m.tokens, core)
		if len(m.name.words) == 0 {
			continue
		}
		m.name.weigh(&m.tokens, b)
		kept := m.name
		kept.letters = slices.Clone(kept.letters)
		kept.words = slices.Clone(kept.words)
		p.names = append(p.names, kept)
		if len(p.names) == 1 {
			p.named = lexicon.KindsOfName(&m.tokens)
			p.namesakes = b.keys[kept.wholeKey()].count
		}
		if len(branch) > 0 {
			m.name.read(&m.tokens, branch)
			p.branch = m.name.appendWords(p.branch)
			p.isGate = p.isGate || lexicon.KindsOfName(&m.tokens).Meets(entrances())
		}
	}
	for _, text := range texts.addresses {
		m.name.read(&m.tokens, text)
		p.addAddress(&m.name)
	}
	for _, text := range texts.phones {
		p.phones = appendPhones(p.phones, text)
	}
	return p
}

// appendWords appends the keys of n's words and pairs of characters.
func (n *name) appendWords(keys []key) []key {
	keys = slices.Grow(keys, len(n.words))
	for i := range n.words {
		if w := &n.words[i]; !w.character {
			keys = append(keys, w.key)
		} else if w.pair != 0 {
			keys = append(keys, w.pair)
		}
	}
	return keys
}

// notHouses are the words after a number that is no house's, as in 5th Avenue, 100米 and 3楼.
var notHouses = keysOf("th nd rd 米 楼 层 幢 栋 室 f")

func (p *profile) addAddress(address *name) {
	p.street = address.appendWords(p.street)
	for i := range address.words {
		w := &address.words[i]
		if !w.digits || i+1 < len(address.words) && notHouses[address.words[i+1].key] {
			continue
		}
		if p.houseNumber == 0 {
			p.houseNumber = w.key
		}
		p.numbers = append(p.numbers, w.key)
	}
}

// locates reports whether word i of a name is part of p's branch or address.
func (p *profile) locates(n *name, i int) bool {
	has := func(k key) bool { return slices.Contains(p.branch, k) || slices.Contains(p.street, k) }
	w := &n.words[i]
	if !w.character {
		return has(w.key)
	}
	return has(w.pair) || i > 0 && has(n.words[i-1].pair)
}
