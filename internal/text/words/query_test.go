package words

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lbs/index/resource"
	"lbs/internal/layout/record"
)

func named(name string) record.Record {
	return record.Append(nil, &resource.Resource{ID: "r", Name: name})
}

func penaltyOf(t testing.TB, typed string, r record.Record, attributes Attributes) float64 {
	t.Helper()
	q, err := Parse(typed)
	if q == nil || err != nil {
		t.Fatalf("Parse(%q) = %v, %v", typed, q, err)
	}
	penalty, ok := q.Match(r, &attributes)
	if !ok {
		return noMatch
	}
	return penalty
}

var examples = []struct {
	typed, name string
	penalty     float64
}{
	{"view valley", "Valley View", 0},
	{"valley vi", "Valley View", Unfinished},
	{"vi valley", "Valley View", noMatch},
	{"alley", "Old Galleys", noMatch},
	{"v", "Valley View", Unfinished},
	{`"valley" (view)* -`, "Valley View", 0},
	{"valley OR hill", "Valley View", noMatch},

	{"norrebro", "Nørrebro", 0},
	{"STRASSE", "Straße", 0},
	{"lodz", "Łódź", 0},
	{"ilic", "İliç", 0},
	{"cafe\u0301", "Café", 0},
	{"ｋｆｃ", "KFC™", 0},
	{"καφες", "ΚΑΦΈΣ", 0},
	{"моск", "Москва", Unfinished},

	{"mcdonalds", "McDonald's", 0},
	{"mcdonald’s", "McDonalds", 0},
	{"mart wal", "Wal-Mart", 0},
	{"wal mart", "Walmart", Joined},
	{"hawaii", "Hawaiʻi", 0},
	{"k11", "K11购物艺术中心", 0},
	{"no 6", "Sijing No.6", 0},
	{"10086", "10087", noMatch},
	{"10086", "1008611", Unfinished},

	{"hotl", "Hotel", noMatch},
	{"motel", "Hotel", Typo},
	{"hoetl", "Hotel", Typo},
	{"parrk", "Park", Typo},
	{"starbuks", "Starbucks", Typo},
	{"starbuk", "Starbucks", Typo + Unfinished},
	{"starb", "Stirbucks", noMatch},
	{"stirbuks", "Starbucks", noMatch},
	{"tsirbucks", "Starbucks", 2 * Typo},
	{"tsirbuckz", "Starbucks", noMatch},
	{"stirbucks cofee", "Starbucks Coffee", 2 * Typo},

	{"六人民", "上海市第六人民医院", 0},
	{"医院 上海", "上海市第六人民医院", 0},
	{"上海医院", "上海市第六人民医院", Gap},
	{"上海医", "上海市第六人民医院", Gap},
	{"上海第六医院", "上海市第六人民医院", Gap},
	{"医院上海", "上海市第六人民医院", noMatch},
	{"上六医院", "上海市第六人民医院", noMatch},
	{"工行", "中国工商银行", Abbreviation},
	{"行工", "中国工商银行", noMatch},
	{"面", "兰州拉面", 0},
	{"星巴克南京", "星巴克(南京路店)", 0},
	{"工商銀行", "中国工商银行", 0},
	{"台湾", "臺灣", 0},
	{"全家family", "全家 FamilyMart", Unfinished},

	{"xingbake", "星巴克", Pinyin},
	{"xingb", "上海星巴克", Pinyin},
	{"星ba", "星巴克", Pinyin},
	{"xing ba ke", "星巴克", Pinyin + Joined},
	{"xbk", "上海星巴克", Initials},
	{"xingbk", "星巴克", Initials},
	{"xb克", "星巴克", Initials},
	{"xb", "星巴克", Initials},
	{"xb", "上海星巴克", noMatch},
	{"xin", "星巴克", Pinyin},
	{"xin", "上海星巴克", noMatch},
	{"xingke", "星巴克", noMatch},
	{"yinhang", "中国银行", Pinyin},
	{"zhgyh", "中国银行", Initials},
	{"chongqing", "重庆火锅", Pinyin},
	{"zhongxing", "重型机械", Pinyin},
	{"qianlong", "乾隆行宫", Pinyin},
	{"xian", "西安饭店", Pinyin},
	{"lvdi", "绿地", Pinyin},
	{"7tian", "7天酒店", Pinyin},
	{"yiyuan shanghai", "上海市第六人民医院", 2 * Pinyin},

	{"すたーば", "スターバックス", 0},
	{"ｽﾀｰﾊﾞ", "スターバックス", 0},
	{"スターハ", "スターバックス", noMatch},
	{"벅스", "스타벅스 강남점", 0},
	{"\u1107\u1165\u11a8스", "스타벅스", 0},

	{"스탑", "스타벅스 강남점", Unfinished},
	{"스타버", "스타벅스 강남점", Unfinished},
	{"스타ㅂ", "스타벅스 강남점", Unfinished},
	{"ㅅ", "스타벅스", Unfinished},
	{"달", "닭갈비", Unfinished},
	{"닭", "달걀", Unfinished},
	{"광호", "광화문", Unfinished},
	{"스탐", "스타벅스", noMatch},
	{"스탑 강남", "스타벅스 강남점", noMatch},
	{"霞ケ関", "霞ヶ関ビル", 0},
	{"三ヵ月", "三カ月", 0},

	{"7天酒店", "7天连锁酒店", Gap},
	{"第6人民医院", "上海市第六人民医院", 0},
	{"21中学", "第二十一中学", 0},
	{"10号", "十号仓库", 0},
	{"第7人民医院", "上海市第六人民医院", noMatch},

	{"burgerking", "Burger King", Joined},
	{"bankofchina tower", "The Bank of China Tower", Joined},
	{"kingburger", "Burger King", noMatch},
	{"star bucks reserve", "Starbucks Reserve", Joined},
	{"reserve star bucks", "Starbucks Reserve", Joined},
	{"hill and stone", "Hill & Stone", 0},
	{"hill & stone", "Hill and Stone", 0},
	{"hm", "H&M", 0},
	{"saint anne", "St. Anne's Church", 0},
	{"st anne", "Saint Anne", 0},
	{"mount hood", "Mt Hood", 0},
	{"main st cafe", "Main Street Cafe", 0},
	{"koeln sued", "Köln Süd", 0},
	{"koeln", "Ko\u0308ln", 0},
	{"köln süd", "Koeln Sued", 0},
	{"aarhus", "Århus", 0},

	{"قهوه مكه", "قهوة مكة", 0},
	{"ابو على", "مطعم أبو علي", 0},
	{"کباب علی", "كبـاب علي", 0},
	{"صيدلية 24", "صيدلية ٢٤", 0},
	{"۲۴", "24", 0},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		if got := penaltyOf(t, e.typed, named(e.name), Attributes{}); got != e.penalty {
			t.Errorf("%q in %q: penalty %g, want %g", e.typed, e.name, got, e.penalty)
		}
	}
}

func TestFields(t *testing.T) {
	r := record.Append(nil, &resource.Resource{ID: "r", Name: "Riverside 全季", Category: "boutique_hotel", Attributes: map[string]string{
		"name:ja": "リバー", "Name_EN": "Bankside", "brand": "华住", "cuisine": "sichuan", "phone": "5550100",
	}})
	chosen := Attributes{Extra: []string{"cuisine"}}
	for _, c := range []struct {
		typed         string
		usual, chosen float64
	}{
		{"riverside hotel", 0, 0},
		{"bankside リバー", 0, 0},
		{"华住", 0, 0},
		{"全季华住", Gap, Gap},
		{"sichuan", noMatch, 0},
		{"5550100", noMatch, noMatch},
	} {
		if got := penaltyOf(t, c.typed, r, Attributes{}); got != c.usual {
			t.Errorf("%q: penalty %g, want %g", c.typed, got, c.usual)
		}
		if got := penaltyOf(t, c.typed, r, chosen); got != c.chosen {
			t.Errorf("%q with chosen attributes: penalty %g, want %g", c.typed, got, c.chosen)
		}
	}
}

func TestEmptyAndLongQueries(t *testing.T) {
	for _, typed := range []string{"", " \t　", "?!，。…", "\u0301\xff"} {
		if q, err := Parse(typed); q != nil || err != nil {
			t.Errorf("Parse(%q) = %v, %v; want nothing", typed, q, err)
		}
	}
	if _, err := Parse(strings.Repeat("店", MaxLength)); err != nil {
		t.Error(err)
	}
	if _, err := Parse(strings.Repeat("a", MaxLength+1)); err == nil {
		t.Error("a query past the limit was accepted")
	}
}

func TestEveryKeystrokeOfANameFindsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SliceOfN(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune("ab1 -星巴"))), 1, 12).Draw(t, "name")
		typed := string(name[:rapid.IntRange(1, len(name)).Draw(t, "typed")])
		if strings.ContainsFunc(string(name), func(r rune) bool { return blockOf(r).glyphs[r%blockSize].class == composes }) {
			return // The next keystroke changes the last character.
		}
		q, err := Parse(typed)
		if err != nil {
			t.Fatal(err)
		}
		if q == nil {
			return
		}
		if penalty, ok := q.Match(named(string(name)), &Attributes{}); !ok || penalty > Unfinished {
			t.Fatalf("penalty %g, %t", penalty, ok)
		}
	})
}

// distances is the textbook table: the typos between typed and each beginning of stored.
func distances(typed, stored []rune) []int {
	d := make([][]int, len(typed)+1)
	for i := range d {
		d[i] = make([]int, len(stored)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			if typed[i-1] == stored[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			}
			if i > 1 && j > 1 && typed[i-1] == stored[j-2] && typed[i-2] == stored[j-1] {
				d[i][j] = min(d[i][j], 1+d[i-2][j-2])
			}
		}
	}
	return d[len(typed)]
}

func TestTyposAgreeWithTheTextbook(t *testing.T) {
	letters := rapid.SliceOfN(rapid.RuneFrom([]rune("abc")), 0, 7)
	rapid.Check(t, func(t *rapid.T) {
		typed, stored := letters.Draw(t, "typed"), letters.Draw(t, "stored")
		row := distances(typed, stored)
		for typos := range 3 {
			if got := withinTypos(typed, stored, typos, false); got != (row[len(stored)] <= typos) {
				t.Fatalf("within %d: %t, but the distances are %v", typos, got, row)
			}
			if got := withinTypos(typed, stored, typos, true); got != (slices.Min(row) <= typos) {
				t.Fatalf("a beginning within %d: %t, but the distances are %v", typos, got, row)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, e := range examples {
		f.Add(e.typed, e.name)
	}
	f.Fuzz(func(t *testing.T, typed, name string) {
		q, err := Parse(typed)
		if q == nil || err != nil {
			return
		}
		if penalty, ok := q.Match(named(name), &Attributes{}); ok && penalty > q.MaxPenalty() {
			t.Errorf("the penalty is %g, of at most %g", penalty, q.MaxPenalty())
		}
		for _, r := range q.Highlight([]byte(name)) {
			if r.Start >= r.End || r.End > len([]rune(name)) {
				t.Errorf("highlighted %v", r)
			}
		}
	})
}

func TestIsBlank(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, " \t": true, "，。\u3000!?": true,
		"a": false, " 7 ": false, "（店）": false, strings.Repeat("-", 70) + "a": false,
	} {
		if got := IsBlank(text); got != want {
			t.Errorf("IsBlank(%q) = %t", text, got)
		}
	}
}
