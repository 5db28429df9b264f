package words

import (
	"slices"
	"strings"
	"testing"
)

func TestTokensKeepTheirSources(t *testing.T) {
	const typed = "Café\u0308 K11,臺北 \u1107\u1165\u11a8"
	var tokens Tokens
	tokens.Read([]byte(typed))
	var folded, sources []string
	for i := range tokens.List {
		start, stop := tokens.Source(i, i+1)
		folded = append(folded, string(tokens.Folded(i, i+1)))
		sources = append(sources, typed[start:stop])
	}
	if got := strings.Join(folded, " "); got != "cafe k 11 台 北 벅" {
		t.Errorf("folded: %s", got)
	}
	if got := strings.Join(sources, " "); got != "Café\u0308 K 11 臺 北 \u1107\u1165\u11a8" {
		t.Errorf("sources: %s", got)
	}
	if k, digits, tai := tokens.List[1], tokens.List[2], tokens.List[3]; !k.Spaced || digits.Apart || !tai.Apart || tai.Spaced {
		t.Errorf("boundaries: %+v", tokens.List)
	}
	tokens.Read([]byte("银行"))
	if got := tokens.Pinyin(0, 2); !slices.Contains(got, "yinhang") {
		t.Errorf("pinyin: %v", got)
	}
}

func TestHighlight(t *testing.T) {
	for _, c := range []struct{ typed, name, want string }{
		{"view val", "Valley View", "[Val]ley [View]"},
		{"starbuks", "😀 Starbucks Reserve", "😀 [Starbucks] Reserve"},
		{"strasse", "Alte Straße 5", "Alte [Straße] 5"},
		{"koeln", "Köln Süd", "[Köln] Süd"},
		{"burgerking", "Burger King", "[Burger] [King]"},
		{"saint anne", "St. Anne's", "[St]. [Anne]'s"},
		{"上海医院", "上海市第六人民医院", "[上海]市第六人民[医院]"},
		{"工行", "中國工商銀行", "中國[工]商銀[行]"},
		{"xbk", "上海星巴克", "上海[星巴克]"},
		{"스탑", "스타벅스", "[스타]벅스"},
		{"harbour", "Valley View", "Valley View"},
	} {
		q, err := Parse(c.typed)
		if err != nil {
			t.Fatal(err)
		}
		marked := []rune(c.name)
		for _, r := range slices.Backward(q.Highlight([]byte(c.name))) {
			marked = slices.Insert(slices.Insert(marked, r.End, ']'), r.Start, '[')
		}
		if string(marked) != c.want {
			t.Errorf("%q: %s, want %s", c.typed, string(marked), c.want)
		}
	}
}

func TestExactWordsHaveNoLooseMatches(t *testing.T) {
	for typed, want := range map[string]bool{"valley 人民": true, "valle": false, "valley 上海医院": false, "renmin": false, "vallay": false} {
		q := Query{Phrases: []Phrase{{Words: Exact(typed)}}}
		if _, ok := q.Match(named("Valley 上海人民医院"), &Attributes{}); ok != want {
			t.Errorf("%q matches: %t", typed, ok)
		}
	}
}
