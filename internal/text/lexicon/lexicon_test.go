package lexicon

import (
	"strings"
	"testing"

	"lbs/internal/text/words"
)

func tokensOf(text string) (t *words.Tokens, first, end int) {
	t = new(words.Tokens)
	t.Read([]byte(text))
	return t, 0, len(t.List)
}

func idsOf(k Kinds) string { return strings.Join(k.IDs(), " ") }

func TestTablesAreWellFormed(t *testing.T) {
	for columns := range rows(kindsTable) {
		if len(columns) != wishesColumn+1 {
			t.Errorf("%q has %d columns", columns[0], len(columns))
		}
	}
	// A parent that is misspelled, or too many kinds for a set, would panic here.
	if table := kinds(); len(table.byID) != len(table.list) {
		t.Errorf("%d kinds have %d ids", len(table.list), len(table.byID))
	}
	for columns := range rows(brandsTable + moreBrandsTable) {
		if ids := strings.Fields(columns[0]); len(KindsByID(ids...).IDs()) != len(ids) {
			t.Errorf("%q has an unknown kind", columns)
		}
	}
	for _, term := range brands().terms {
		// A page token names a brand by its first name.
		if BrandTyped(tokensOf(term.Text)) != term.Brand || BrandTyped(tokensOf(term.Brand.Names[0])) != term.Brand {
			t.Errorf("%q does not find its brand", term.Text)
		}
	}
	for _, term := range kinds().terms {
		if !KindsTyped(tokensOf(term.Text)).Meets(term.Kinds) {
			t.Errorf("%q does not find its kind", term.Text)
		}
	}
}

func TestTypedKinds(t *testing.T) {
	for typed, want := range map[string]string{
		"Bakeries": "bakery", "hotpot": "hot_pot", "book store": "bookstore", "churches": "church", "movie": "cinema",
		"藥店": "pharmacy", "買藥": "pharmacy", "KTV": "karaoke", "children's hospital": "childrens_hospital", "bus": "bus_stop bus_station", "药 店": "",
	} {
		if got := idsOf(KindsTyped(tokensOf(typed))); got != want {
			t.Errorf("%q: %q, want %q", typed, got, want)
		}
	}
}

func TestCategoriesOfEverySupplier(t *testing.T) {
	for category, want := range map[string]string{
		"fitness_centre": "gym", "cafe;bar": "cafe bar", "bicycle_parking": "bike_parking",
		"餐饮服务;中餐厅;火锅店": "chinese_restaurant hot_pot", "美食 水果店": "fruit_shop", "宠物 宠物医院": "vet", "丽人;美发": "hairdresser",
		"购物服务;家居建材市场;建材五金市场": "hardware building_materials", "购物 超市/便利店": "convenience_store supermarket",
		"Pool Hall": "billiards", "Dining and Drinking > Restaurant > Sushi Restaurant": "restaurant sushi",
		"veterinary_care,point_of_interest": "vet", "automotive_repair": "car_repair", "PPLA2": "town", "购物": "",
	} {
		if exact, _ := KindsOfCategory([]byte(category)); idsOf(exact) != want {
			t.Errorf("%q: %q, want %q", category, idsOf(exact), want)
		}
	}
}

func TestKindsOfNames(t *testing.T) {
	for name, want := range map[string]string{
		"人民医院停车场": "parking", "复旦大学附属中学": "secondary_school", "老王面馆人民医院店": "noodles", "静安寺": "temple", "寺前小区": "housing",
		"Park Street Cafe": "cafe", "Museum of Ice Cream": "museum", "Ken's Sushi Restaurant": "restaurant sushi", "Lantern": "",
	} {
		tokens, _, _ := tokensOf(name)
		if got := idsOf(KindsOfName(tokens)); got != want {
			t.Errorf("%q: %q, want %q", name, got, want)
		}
	}
}

func TestBrandsCrossScripts(t *testing.T) {
	for _, names := range [][]string{{"starbucks", "星巴克", "스타벅스", "Старбакс"}, {"7-11", "711", "7 Eleven"}, {"mcdonalds", "麥當勞"}} {
		for _, name := range names {
			if brand := BrandTyped(tokensOf(name)); brand == nil || brand != BrandTyped(tokensOf(names[0])) {
				t.Errorf("%q is %+v", name, brand)
			}
		}
	}
	if code := CountryTyped(tokensOf("法国")); code != "FR" {
		t.Errorf("法国 is %q", code)
	}
}

func TestGuessedTerms(t *testing.T) {
	if term := InPinyin([]rune("yinhang")); term == nil || term.Text != "银行" {
		t.Errorf("yinhang is %+v", term)
	}
	if term := Corrected([]rune("pharmcy")); term == nil || term.Text != "pharmacy" {
		t.Errorf("pharmcy is %+v", term)
	}
	if terms := Completions([]rune("pharm"), 3); len(terms) != 1 || terms[0].Text != "pharmacy" {
		t.Errorf("pharm begins %+v", terms)
	}
}

// BenchmarkFirstUse is what the first query of a process pays. Run it with -benchtime 1x and no tests.
func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		brands()
		spellings()
		particles()
		countries()
	}
}
