package livetext

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/text/meaning"
	"lbs/internal/text/words"
)

func TestFindMissesNoMatchOfCommonOrRareWords(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	common := []string{"courier", "driver", "骑手"}
	records := make([]record.Record, 9*commonFrom)
	for i := range records {
		name := fmt.Sprintf("%s %s", common[random.IntN(len(common))], []string{"wang", "smith", "王伟"}[random.IntN(3)])
		if i%500 == 0 {
			name += " zebedee"
		}
		records[i] = record.Append(nil, &resource.Resource{ID: fmt.Sprint(i), Name: name})
	}
	var (
		index  Index
		finder Finder
	)
	for _, count := range []int{100, len(records)} {
		index.CatchUp(count, func(number int) record.Record { return records[number] }, words.Attributes{})
		for _, text := range []string{"courier", "cour", "driver smith", "骑手 王伟", "zebedee", "zebedea wang", "nobody"} {
			rule := meaning.Literal(text).Rule()
			found := finder.Find(&index, &rule.Query)
			matches := 0
			for number, r := range records[:count] {
				looseness, _, ok := rule.Match(r, &words.Attributes{})
				if !ok {
					continue
				}
				matches++
				if !found.Set.Has(number) || found.Looseness > looseness {
					t.Fatalf("%q matches %q by %v m, but it has %v, at %v m", text, r.Name(), looseness, found.Set.Has(number), found.Looseness)
				}
			}
			if found.Set.Exceeds(2 * matches) {
				t.Errorf("%q finds over twice its %d matches", text, matches)
			}
		}
	}
}
