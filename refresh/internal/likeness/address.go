package likeness

import "slices"

// address is where a record says that it is, in any order and any country's form.
type address struct {
	// words has the keys of its words and of its pairs of characters.
	words []key
	// numbers are in order, so the first is usually the house's.
	numbers []int
}

var (
	// addressWords are in many addresses, in one spelling or another.
	addressWords = keysOf("street st road rd avenue ave boulevard blvd drive dr lane ln place pl way highway hwy square sq " +
		"north n south s east e west w suite ste unit 街道 附近 交叉 叉口")
	// notHouses follow a number that is no house's, as in 5th Avenue, 100米 and 3楼.
	notHouses = keysOf("th nd rd 米 楼 层 幢 栋 室 f")
)

func (a *address) add(text *name) {
	a.words = slices.DeleteFunc(text.appendWords(a.words), addressWords.has)
	for i := range text.words {
		w := &text.words[i]
		if w.digits && (i+1 == len(text.words) || !notHouses[text.words[i+1].key]) {
			number := 0
			for _, digit := range text.text(w) {
				number = 10*number + int(digit-'0')
			}
			a.numbers = append(a.numbers, number)
		}
	}
}

// has reports whether a number is one of a's, or in a range such as 811-815.
func (a *address) has(number int) bool {
	const widestRange = 20
	if len(a.numbers) > 1 && a.numbers[0] < number && number < a.numbers[1] && a.numbers[1]-a.numbers[0] <= widestRange {
		return true
	}
	return slices.Contains(a.numbers, number)
}

// addressEvidence is what two addresses say. It is zero if either is missing.
type addressEvidence struct {
	// street is the share of the shorter that the other has, less a half.
	street      float64
	sameAddress bool
	house       agreement
	// nextDoor is true if the house numbers differ, but by little.
	nextDoor bool
}

func compareAddresses(a, b *address) (e addressEvidence) {
	if len(a.numbers) > 0 && len(b.numbers) > 0 {
		const nextDoor = 4
		e.house = agreeIf(a.has(b.numbers[0]) || b.has(a.numbers[0]))
		e.nextDoor = e.house == differs && max(a.numbers[0]-b.numbers[0], b.numbers[0]-a.numbers[0]) <= nextDoor
	}
	if len(a.words) > 0 && len(b.words) > 0 {
		e.street = overlap(a.words, b.words) - 0.5
		e.sameAddress = slices.Equal(a.words, b.words)
	}
	return e
}
