package meaning_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/internal/text/meaning"
	"lbs/internal/text/words"
)

var here = grid.MustPoint(31.23, 121.47)

// place is so many metres east of the caller. Its attributes are written as name=value.
func place(id, name, category string, metres float64, attributes ...string) record.Record {
	r := resource.Resource{ID: id, Name: name, Category: category, Position: here.Move(90, metres), Attributes: map[string]string{}}
	for _, attribute := range attributes {
		name, value, _ := strings.Cut(attribute, "=")
		r.Attributes[name] = value
	}
	return record.Append(nil, &r)
}

var city = []record.Record{
	place("lantern", "Lantern", "Coffee Shop", 100),
	place("starbucks", "星巴克(豫园店)", "美食 咖啡厅", 5100),
	place("starbuck", "Starbuck", "PPL", 9e6, "population=1300"),
	place("noodles", "老王面馆人民路店", "美食 快餐简餐", 150),
	place("noodles2", "老王面馆", "美食 面馆", 2000),
	place("noodles3", "老王面馆", "美食 面馆", 3000),
	place("bank", "中国建设银行", "bank", 200),
	place("bank2", "工商银行", "金融保险服务;银行;中国工商银行", 5050),
	place("family", "全家", "convenience", 269),
	place("family2", "全家便利店", "convenience", 12_000),
	place("feast", "全家福饭店", "restaurant", 50),
	place("corner", "角角", "convenience", 300),
	place("corner2", "角角", "convenience", 4000, "name_en=Cornerly"),
	place("corner3", "角角", "convenience", 4500, "name_en=Cornerly"),
	place("garden", "豫园", "attraction", 5000, "name:en=Yu Garden"),
	place("gate", "豫园(北门)", "entrance", 4900),
	place("hyatt", "Park Hyatt", "hotel", 120),
	place("park", "人民公园", "", 900),
	place("shut", "甲药房", "pharmacy", 400, "opening_hours=off"),
	place("open", "乙药房", "pharmacy", 800, "opening_hours=24/7"),
	place("annex", "复旦大学附属中学", "school", 500),
	place("annex2", "复旦大学附属医院", "hospital", 600),
	place("fudan", "复旦大学", "university", 9000),
	place("bistro", "Paris", "restaurant", 700),
	place("paris", "Paris", "PPLC", 9.2e6, "population=2100000", "country=FR"),
	place("texas", "Paris", "PPLA2", 8e6, "population=24000", "country=US"),
	place("oxford", "Oxford", "PPL", 1000, "population=900"),
	place("oxford2", "Oxford", "PPL", 9e6, "population=160000"),
	place("shanghai", "Shanghai", "PPLA", 1500, "population=22000000"),
	place("hangzhou", "Hangzhou", "PPLA", 170_000, "population=9000000"),
	place("lake", "西湖", "attraction", 171_000),
	place("pond", "西湖", "park", 20_000),
	place("brillo", "Brillo", "", 2500),
	place("dealer", "宝信汽车", "汽车销售;宝马特约销售;宝马销售", 2600),
	place("inn", "Lakeside", "hotel", 172_000),
}

var scanner = modeltest.Scanner(here, city, func(r record.Record) bool { return string(r.Attribute("opening_hours")) == "24/7" })

// describe writes a reading's first result, and then what it would tell the caller.
func describe(r *meaning.Reading) string {
	parts := []string{"nothing"}
	if found := scanner.First(r, 1); len(found) > 0 {
		parts[0] = string(found[0].Record.ID())
	}
	parts = append(parts, r.Kinds()...)
	parts = append(parts, r.Brand, r.Country)
	if r.Anchor != nil {
		parts = append(parts, "@"+r.Anchor.ID)
	}
	if r.OpenNow {
		parts = append(parts, "open")
	}
	for _, word := range r.Ignored {
		parts = append(parts, "-"+word)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

var examples = map[string]string{
	"coffee near me":            "lantern cafe",
	"Where can I get a coffee?": "lantern cafe",
	"我想喝咖啡":                     "lantern cafe",
	"kafeiguan":                 "lantern cafe",
	"best cafes nearby":         "lantern cafe -best",
	"drugstroe nearby":          "shut pharmacy",
	"Brillo bar":                "brillo bar @brillo",
	"宝马":                        "dealer 宝马",
	"附近有没有銀行":                   "bank bank",
	"取钱":                        "bank bank atm",
	"吃个面":                       "noodles noodles",
	"取一下钱":                      "bank bank atm",
	"我想找个能带狗的咖啡店发发呆": "lantern cafe -带狗的 -发发呆",
	"吃面":                            "noodles noodles",
	"parks":                         "park park",
	"park hy":                       "hyatt",
	"best dentist open now":         "nothing dentist -best -open now",
	"北京东湖":                          "nothing",
	"dentist":                       "nothing dentist",
	"Starbucks":                     "starbucks Starbucks",
	"starbuks":                      "starbucks Starbucks",
	"建行":                            "bank 中国建设银行",
	"icbc":                          "bank2 ICBC",
	"全家便利店":                         "family 全家",
	"familymart":                    "family FamilyMart",
	"全家福":                           "feast",
	"cornerly":                      "corner cornerly",
	"角角便利店":                         "corner",
	"老王面馆":                          "noodles",
	"豫园附近的银行":                       "bank2 bank @garden",
	"banks near the Yu Garden":      "bank2 bank @garden",
	"豫园 咖啡":                         "starbucks cafe @garden",
	"上海豫园周边哪里可以取钱":                  "bank2 bank atm @garden",
	"coffee near the university":    "starbucks cafe @fudan",
	"hotels in Hangzhou":            "inn lodging hotel @hangzhou",
	"coffee near qzvx":              "lantern cafe -qzvx",
	"24小时药店":                        "open pharmacy open",
	"pharmacy open now":             "open pharmacy open",
	"open now":                      "open open",
	"coffee open now":               "lantern cafe -open now",
	"复旦大学":                          "fudan",
	"去复旦大学怎么走":                      "fudan",
	"上海 复旦大学":                       "fudan -上海",
	"豫园":                            "garden",
	"豫园门票":                          "garden -门票",
	"Yu Garden entrance":            "garden -entrance",
	"Lantern qzvx":                  "lantern -qzvx",
	"Paris":                         "paris",
	"Paris, USA":                    "texas US",
	"paris france":                  "paris FR",
	"Oxford":                        "oxford",
	"西湖":                            "pond",
	"杭州西湖":                          "lake @hangzhou",
	"qzvx":                          "nothing",
	"qzvx wjkp":                     "nothing",
	"魑魅魍魉":                          "nothing",
	"kopi":                          "lantern cafe",
	"老园子":                           "garden",
	"老园子附近的银行":                      "bank2 bank @garden",
	strings.Repeat("coffee ", 30):   "lantern",
	strings.Repeat("near 附近的 ", 20): "nothing",
}

func TestExamples(t *testing.T) {
	synonyms, err := meaning.ParseSynonyms("kopi, coffee\n老园子 => 豫园")
	if err != nil {
		t.Fatal(err)
	}
	for typed, want := range examples {
		if got := describe(meaning.Understand(typed, synonyms, scanner)); got != want {
			t.Errorf("%q: %s, want %s", typed, got, want)
		}
	}
}

func TestMistypedBrandFindsBranchesByEveryName(t *testing.T) {
	branches := modeltest.Scanner(here, []record.Record{
		place("chinese", "星巴克(豫园店)", "cafe", 100),
		place("latin", "Starbucks", "cafe", 900),
		place("other", "Lantern", "cafe", 50),
	}, nil)
	var ids []string
	for _, f := range branches.First(meaning.Understand("starbuks", nil, branches), 3) {
		ids = append(ids, string(f.Record.ID()))
	}
	if want := []string{"chinese", "latin"}; !slices.Equal(ids, want) {
		t.Errorf("found %v, want %v", ids, want)
	}
}

type counter struct {
	meaning.Catalogue
	questions int
}

func (c *counter) First(r *meaning.Reading, count int) []meaning.Found {
	c.questions++
	return c.Catalogue.First(r, count)
}

func (c *counter) Presence(r *meaning.Reading, within float64) meaning.Presence {
	c.questions++
	return c.Catalogue.Presence(r, within)
}

// checkAnyText checks that a text has a reading, which takes few questions and survives a page token.
func checkAnyText(t *testing.T, typed string) {
	if utf8.RuneCountInString(typed) > words.MaxLength {
		return
	}
	asked := &counter{Catalogue: scanner}
	r := meaning.Understand(typed, nil, asked)
	if asked.questions > 60 {
		t.Errorf("%q: %d questions", typed, asked.questions)
	}
	again, ok := meaning.Decode(r.Append(nil))
	if !ok || describe(again) != describe(r) || !reflect.DeepEqual(again.Senses, r.Senses) {
		t.Errorf("%q: %+v came back as %+v", typed, r, again)
	}
	if forged, ok := meaning.Decode([]byte(typed)); ok {
		describe(forged)
	}
	own, others := r.Highlighters(typed)
	own.Highlight([]byte(typed))
	others.Highlight([]byte(typed))
	for _, s := range meaning.Suggest(typed, 3, nil, scanner) {
		if strings.HasPrefix(describe(meaning.Understand(s.Text, nil, scanner)), "nothing") {
			t.Errorf("%q: the suggestion %q finds nothing", typed, s.Text)
		}
	}
}

func FuzzUnderstand(f *testing.F) {
	for typed := range examples {
		f.Add(typed)
	}
	f.Fuzz(checkAnyText)
}

func TestAnyMixOfWordsHasAReading(t *testing.T) {
	parts := strings.Split("near,in,the,me,open,now,to,s,附近,的,去,个,一下,店,市,好,24小时,coffee,银行,面,全家,豫园,Paris,France,杭州,qzvx,7,-,',(,㍿,½,\u0308,\xff,ㅂ", ",")
	random := rand.New(rand.NewPCG(seed.Fresh(t), 0))
	for range 500 {
		var typed strings.Builder
		for range 1 + random.IntN(1+random.IntN(20)) {
			typed.WriteString(parts[random.IntN(len(parts))] + strings.Repeat(" ", random.IntN(2)))
		}
		checkAnyText(t, typed.String())
	}
}

func TestSuggestions(t *testing.T) {
	for typed, want := range map[string]string{
		"全":      "全家:2 全家福饭店:3",
		"starb":  "Starbucks:2 Starbuck:3",
		"附近的银":   "银行:1 中国建设银行:2 中国工商银行:2",
		"角":      "角角:2",
		"复旦":     "复旦大学:3 复旦大学附属中学:3 复旦大学附属医院:3",
		"lantrn": "Lantern:3",
		"qzvx":   "",
		" ":      "",
	} {
		var got []string
		for _, s := range meaning.Suggest(typed, 6, nil, scanner) {
			got = append(got, fmt.Sprintf("%s:%d", s.Text, s.Kind))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: %v, want %s", typed, got, want)
		}
	}
}

func TestDisplayNames(t *testing.T) {
	r := place("", "豫园", "", 0, "name:en=Yu Garden", "name_zh-Hant=豫園", "name:ja=よえん", "name:etymology=none")
	for languages, want := range map[string]string{
		"en": "Yu Garden", "en-GB": "Yu Garden", "fr ja en": "よえん", "zh-TW": "豫園", "zh-CN en": "豫园", "fr": "豫园", "et": "豫园",
	} {
		if got := meaning.DisplayName(r, strings.Fields(languages)); got != want {
			t.Errorf("%s: %s, want %s", languages, got, want)
		}
	}
}

func TestSynonymsAsPeopleSaveThem(t *testing.T) {
	for _, file := range []string{
		"kopi,coffee", "\ufeff# drinks\r\n\r\n\"kopi\",\"coffee\",,\r\n,,,\r\n", "kopi，coffee\r", "kopi\tcoffee", "KOPI => coffee", "kopi = coffee",
	} {
		synonyms, err := meaning.ParseSynonyms(file)
		if err != nil {
			t.Fatalf("%q: %v", file, err)
		}
		if got := describe(meaning.Understand("kopi", synonyms, scanner)); got != "lantern cafe" {
			t.Errorf("%q: %s", file, got)
		}
	}
}

func TestFaultySynonymsNameTheirLine(t *testing.T) {
	for _, line := range []string{
		"kopi coffee", "kopi,,coffee", "kopi, ?!", "kopi =>", "=> kopi", "a => b => c", `"kopi, coffee`, "\xbf\xa7\xb7\xc8,coffee", "k\x00,\x00c\x00",
		"kopi," + strings.Repeat("x", 65), "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r",
	} {
		if _, err := meaning.ParseSynonyms("cha, tea\n\n" + line); err == nil || !strings.HasPrefix(err.Error(), "line 3: ") {
			t.Errorf("%q: %v", line, err)
		}
	}
}
