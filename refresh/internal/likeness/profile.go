package likeness

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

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
	case strings.HasPrefix(lower, "name") && has("source", "lang", "type", "etymology"):
		return otherRole // It is about the name.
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
	*t = texts{names: t.names[:0], addresses: t.addresses[:0], phones: t.phones[:0]}
	if !isPlaceholder(r.Name()) {
		t.names = append(t.names, r.Name())
	}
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
		case itsRole == otherRole || isPlaceholder(value):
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

// placeholders are what suppliers write in a column that they have no value for.
var placeholders = bytes.Fields([]byte("n/a n.a na nan none null nil unknown undefined 无 暂无 未知"))

func isPlaceholder(value []byte) bool {
	value = bytes.Trim(value, "#<>()[].")
	return slices.ContainsFunc(placeholders, func(p []byte) bool { return len(p) == len(value) && bytes.EqualFold(p, value) })
}

// phoneDigits end a number, whatever codes of country and area come before them.
const phoneDigits = 7

// appendPhones appends the key of each number in a text.
func appendPhones(keys []key, text []byte) []key {
	isBetween := func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune(",;/|、", r) }
	// A table that takes the number for a quantity adds a fraction.
	text = bytes.TrimSuffix(norm.NFKC.Bytes(text), []byte(".0"))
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
	// branch has the keys of its words, and of its pairs of characters.
	branch []key
	// branchMarks are the numbers, letters and directions in its branch.
	branchMarks []key
	address     address
	phones      []key
	// filed is what its category says that it is.
	filed lexicon.Kinds
	// namedParts are those that its name or its branch say it is, as in 人民公园(东门).
	namedParts partSet
	// isOutlet is true if its branch is a business inside it, as in Grand Hotel - Lobby Bar.
	isOutlet bool
}

func (m *Matcher) profileOf(b *Block, i int) *profile {
	m.index(b)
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
		kept.letters = m.letterSlab.keep(kept.letters)
		kept.words = m.wordSlab.keep(kept.words)
		kept.spelled = m.byteSlab.keep(kept.spelled)
		p.names = append(p.names, kept)
		if len(p.names) > 1 {
			continue
		}
		p.namesakes = b.keys[kept.wholeKey()].count
		p.namedParts = partsAmong(kept.kinds)
		if last := &kept.words[len(kept.words)-1]; gateWords[last.key] && !last.character {
			p.namedParts |= gate
		}
		m.name.read(&m.tokens, branch)
		if len(m.name.words) > 0 {
			p.addBranch(&m.name, lexicon.KindsOfName(&m.tokens))
		}
	}
	p.address.words = m.keys[:0]
	for _, text := range texts.addresses {
		m.name.read(&m.tokens, text)
		p.address.add(&m.name)
	}
	m.keys = p.address.words
	p.address.words = m.keySlab.keep(m.keys)
	for _, text := range texts.phones {
		p.phones = appendPhones(p.phones, text)
	}
	// A number that several have is a switchboard's or a chain's.
	p.phones = slices.DeleteFunc(p.phones, func(k key) bool { return b.keys[k].count > 1 })
	return p
}

var (
	gateWords = keysOf("gate entrance exit 门 口")
	// branchWords end the names of most branches.
	branchWords = keysOf("store branch shop 店 路店 街店 分店 支行 场店")
	// siteWords are in the names of many branches, and tell none apart.
	siteWords = keysOf("mall plaza center centre station 广场 中心 心店 大厦 厦店 商场 购物 物中 大道 道店 大街 城店 站店")
)

func (p *profile) addBranch(branch *name, kinds lexicon.Kinds) {
	p.branch = slices.DeleteFunc(branch.appendWords(nil), func(k key) bool { return branchWords[k] || siteWords[k] || addressWords[k] })
	p.branchMarks = branch.marks()
	last := branch.words[len(branch.words)-1].key
	switch {
	case branchWords[last]:
	case gateWords[last]:
		p.namedParts |= gate
	case kinds.IsTrade() && !kinds.Widened().Meets(hosts()):
		p.namedParts |= partsAmong(kinds)
		p.isOutlet = p.names[0].kinds.Widened().Meets(hosts())
	}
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

// locates reports whether word i of a name is part of p's branch or address.
func (p *profile) locates(n *name, i int) bool {
	has := func(k key) bool { return slices.Contains(p.branch, k) || slices.Contains(p.address.words, k) }
	w := &n.words[i]
	if !w.character {
		return has(w.key)
	}
	return has(w.pair) || i > 0 && has(n.words[i-1].pair)
}
