package traits

import (
	"slices"
	"sync"

	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

// Kind is the trait of a resource that is of any of some kinds, or of a narrower one.
func Kind(wanted lexicon.Kinds) *words.Trait {
	var terms []postings.Term
	for k := range wanted.All() {
		terms = append(terms, kindFamily.termOf(k.ID))
	}
	has := func(r record.Record) bool {
		c := categoryOf(r)
		return c.widened.Meets(wanted) || c.anyName(r, func(p *profile) bool { return p.kinds.Widened().Meets(wanted) })
	}
	return newTrait(has, terms...)
}

// Brand is the trait of a branch of a brand.
func Brand(wanted *lexicon.Brand) *words.Trait {
	isBranch := func(p *profile) bool { return slices.Contains(p.brands, wanted) }
	has := func(r record.Record) bool {
		c := categoryOf(r)
		return slices.Contains(c.brands, wanted) || c.anyName(r, isBranch)
	}
	return newTrait(has, brandFamily.term(wanted.Key))
}

// KindsOf returns what a resource is by its category, or failing that by its own name.
func KindsOf(r record.Record) lexicon.Kinds {
	c := categoryOf(r)
	if !c.exact.IsEmpty() {
		return c.exact
	}
	p := profiles.Get().(*profile)
	defer profiles.Put(p)
	p.read(r.Name(), c)
	return p.kinds
}

// KindsFiled returns what a resource is by its category alone, with all that those are sorts of.
func KindsFiled(r record.Record) lexicon.Kinds { return categoryOf(r).widened }

// BrandOf returns the brand that a resource's own name begins with, if it is a branch of that, or nil.
func BrandOf(r record.Record) *lexicon.Brand {
	p := profiles.Get().(*profile)
	defer profiles.Put(p)
	p.tokens.Read(CutBranch(r.Name()))
	// Most names begin with none, and need no more reading.
	for _, brand := range lexicon.BrandsAt(&p.tokens, 0) {
		p.read(r.Name(), categoryOf(r))
		if slices.Contains(p.brands, brand) {
			return brand
		}
	}
	return nil
}

func (x *Indexer) addKindsAndBrands(r record.Record) {
	c := categoryOf(r)
	kinds := c.widened
	for _, brand := range c.brands {
		x.terms = append(x.terms, brandFamily.term(brand.Key))
	}
	c.anyName(r, func(p *profile) bool {
		kinds = kinds.Or(p.kinds)
		for _, brand := range p.brands {
			x.terms = append(x.terms, brandFamily.term(brand.Key))
		}
		return false
	})
	for k := range kinds.Widened().All() {
		x.terms = append(x.terms, kindFamily.termOf(k.ID))
	}
}

// category is what the text of one says.
type category struct {
	// exact leaves out headings, such as 购物.
	exact lexicon.Kinds
	// widened is all that a resource is by its category alone.
	widened lexicon.Kinds
	// brands are those that it names, as 汽车销售;宝马特约销售 does.
	brands []*lexicon.Brand
}

// maxCategories is how many are remembered. A catalogue has some hundreds.
const maxCategories = 1 << 13

var categories = struct {
	sync.RWMutex
	known map[string]*category
}{known: map[string]*category{}}

func categoryOf(r record.Record) *category {
	text := r.Category()
	categories.RLock()
	c := categories.known[string(text)]
	categories.RUnlock()
	if c != nil {
		return c
	}
	exact, headings := lexicon.KindsOfCategory(text)
	c = &category{exact: exact, widened: exact.Widened()}
	if exact.IsEmpty() {
		c.widened = headings.Widened()
	}
	c.findBrands(text)
	categories.Lock()
	defer categories.Unlock()
	if len(categories.known) >= maxCategories {
		clear(categories.known)
	}
	categories.known[string(text)] = c
	return c
}

// findBrands takes those of the category's own trade that begin one of its later levels.
func (c *category) findBrands(text []byte) {
	var t words.Tokens
	t.Read(text)
	for first := 1; first < len(t.List); first++ {
		for _, brand := range lexicon.BrandsAt(&t, first) {
			if t.List[first].Apart && t.List[first].Character && brand.Common && brand.Kinds.IsAkin(c.exact) {
				c.brands = append(c.brands, brand)
			}
		}
	}
}

// profile is what one name adds to a category.
type profile struct {
	kinds  lexicon.Kinds
	brands []*lexicon.Brand
	tokens words.Tokens
}

var profiles = sync.Pool{New: func() any { return new(profile) }}

// anyName calls test with the profile of each name until it returns true, and reports whether it did.
func (c *category) anyName(r record.Record, test func(*profile) bool) bool {
	p := profiles.Get().(*profile)
	defer profiles.Put(p)
	return anyName(r, func(name []byte) bool {
		p.read(name, c)
		return test(p)
	})
}

// read believes a name only where the category agrees, or says little. A noodle
// shop may be filed under fast food, but the hotel Central Park is not a park.
func (p *profile) read(name []byte, c *category) {
	t := &p.tokens
	t.Read(CutBranch(name))
	named := lexicon.KindsOfName(t)
	p.kinds = lexicon.Kinds{}
	if c.exact.IsEmpty() || named.Widened().Meets(c.widened) {
		p.kinds = named
	}
	known := c.exact
	if known.IsEmpty() {
		known = named
	}
	p.brands = p.brands[:0]
	// No brand starts inside another's name, as Bank of China would in Agricultural Bank of China.
	for first, next := 0, 1; first < len(t.List); first, next = next, next+1 {
		for end, brand := range lexicon.BrandsAt(t, first) {
			p.weigh(brand, first, end, c, known)
			if brand.Common {
				next = end
			}
		}
	}
}

// The lengths from which a brand's name is seldom a part of another name by chance.
const (
	distinctCharacters = 3
	distinctLetters    = 6
)

// weigh adds a brand whose name is some of the tokens, if the resource seems to be a branch of it.
func (p *profile) weigh(brand *lexicon.Brand, first, end int, c *category, known lexicon.Kinds) {
	t := &p.tokens
	length := len(t.Folded(first, end))
	isDistinct := length >= distinctLetters || t.List[first].Character && length >= distinctCharacters
	isSure := isDistinct && brand.Common
	isWhole := first == 0 && end == len(t.List)
	// A branch is often named for what stands near it, as 肯德基人民医院店 is.
	isBranch := first == 0 && c.exact.IsEmpty() && t.Folded(len(t.List)-1, len(t.List))[0] == '店'
	switch {
	case first > 0 && !isSure:
		return
	case known.IsAkin(brand.Kinds):
	case known.IsEmpty() && (isWhole || isSure):
	case isSure && isBranch:
		p.kinds = lexicon.Kinds{}
	case isSure && isWhole && !known.Meets(towns()):
	default:
		return
	}
	p.brands = append(p.brands, brand)
	// The brand says what its branch is, unless the category says otherwise.
	if (isWhole || isSure) && first == 0 && (c.exact.IsEmpty() || brand.Kinds.Widened().Meets(c.exact)) {
		p.kinds = p.kinds.Or(brand.Kinds)
	}
}

var towns = sync.OnceValue(func() lexicon.Kinds { return lexicon.KindsByID("town") })
