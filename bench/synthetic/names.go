package synthetic

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/mozillazg/go-pinyin"

	"lbs/grid"
)

const (
	// chainsPerCategory have Zipf sizes.
	chainsPerCategory = 200
	// streetBits is the size of the geohash prefix, about a kilometre wide, whose places share a street.
	streetBits = 29

	// Shares of the names.
	latinShare      = 0.1
	accentShare     = 0.15 // of made-up Latin words
	branchShare     = 0.55 // of a chain's places, which add their street
	translatedShare = 0.15 // of other Chinese names, which have an English one too
	cityShare       = 0.2
	streetShare     = 0.15
	ordinalShare    = 0.03
	nounShare       = 0.9
)

// naming is what a place is called.
type naming struct{ name, english, brand string }

// name makes up the name of a place in a city.
func (c *Country) name(random *rand.Rand, category Category, city City, at grid.Point) naming {
	t := trades[category.Name]
	switch {
	case random.Float64() < t.chainShare:
		chain := c.chains[category.Name][zipf(random, chainsPerCategory)]
		if random.Float64() < branchShare {
			chain.name += "(" + c.street(at) + "店)"
		}
		return chain
	case random.Float64() < latinShare:
		return naming{name: latinName(random, t)}
	}
	var n naming
	if random.Float64() < cityShare {
		n.name = city.Name + pick(random, []string{"", "市"})
	}
	if random.Float64() < streetShare {
		n.name += c.street(at)
	}
	proper := properName(random)
	n.name += proper
	if random.Float64() < ordinalShare {
		n.name += common(random, ordinals)
	}
	if random.Float64() < nounShare {
		n.name += common(random, t.nouns)
	}
	if random.Float64() < translatedShare {
		n.english = capitalised(strings.Join(syllables(proper), "")) + " " + common(random, t.english)
	}
	return n
}

// newChain makes up a brand. One in four is Latin, and half of the others have a Latin name too.
func newChain(random *rand.Rand, t trade) naming {
	latin := latinWord(random) + pick(random, []string{"", " " + common(random, t.english)})
	if random.IntN(4) == 0 {
		return naming{name: latin, brand: latin}
	}
	brand := properName(random) + pick(random, []string{"", common(random, t.nouns)})
	return naming{name: brand, brand: brand, english: pick(random, []string{"", latin})}
}

// street returns the same name for all positions close together.
func (c *Country) street(at grid.Point) string {
	random := rand.New(rand.NewPCG(c.seed, uint64(at.Cell()>>(grid.CellBits-streetBits))*goldenRatio))
	return characters(random, 2) + common(random, streetNouns)
}

func properName(random *rand.Rand) string {
	return characters(random, pick(random, []int{2, 2, 2, 3, 3, 4}))
}

// characters draws the commonest about a hundred times as often as the rarest.
func characters(random *rand.Rand, count int) string {
	const flattening = 8 // as if that many commoner ones came before the first
	drawn := make([]rune, count)
	for i := range drawn {
		rank := flattening * math.Pow(1+float64(len(nameCharacters))/flattening, random.Float64())
		drawn[i] = nameCharacters[min(int(rank)-flattening, len(nameCharacters)-1)]
	}
	return string(drawn)
}

func latinName(random *rand.Rand, t trade) string {
	noun := common(random, t.english)
	switch random.IntN(5) {
	case 0:
		return common(random, englishWords) + " " + pick(random, englishWords) + " " + noun
	case 1:
		return latinWord(random) + " " + common(random, englishWords) + " " + noun
	case 2:
		return latinWord(random) + " & " + latinWord(random)
	}
	return latinWord(random) + " " + noun
}

func latinWord(random *rand.Rand) string {
	word := ""
	for range 2 + random.IntN(2) {
		word += common(random, onsets) + common(random, vowels)
	}
	word = capitalised(word + pick(random, endings))
	if random.Float64() < accentShare {
		accent := pick(random, accents)
		word = strings.Replace(word, accent[0], accent[1], 1)
	}
	return word
}

// capitalised takes a word that begins with an ASCII letter.
func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// syllables returns the pinyin of each Chinese character in a text.
func syllables(text string) (all []string) {
	for _, character := range text {
		if reading, special := placeReadings[character]; special {
			all = append(all, reading)
		} else {
			all = append(all, pinyin.SinglePinyin(character, pinyin.NewArgs())...)
		}
	}
	return all
}
