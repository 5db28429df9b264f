package fold

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
)

func TestSpellingsOfOneWordHaveOneKey(t *testing.T) {
	words := [][]string{
		{"hotel", " Hotel\t", "HOTEL\u3000"},
		{"café", "CAFÉ", "cafe\u0301", "CAFE\u0301"},
		{"cafe"},
		{"καφές", "ΚΑΦΈΣ", "καφέσ"},
		{"Straße", "STRASSE"},
		{"İzmir", "izmir", "I\u0307zmir"},
		{"如家（Wi-Fi）", "如家（wi-fi）"},
		{"한", "\u1112\u1161\u11ab"},
	}
	owners := map[string]int{}
	for i, spellings := range words {
		for _, spelling := range spellings {
			key := Key(spelling)
			if appended := string(AppendKey([]byte("X"), []byte(spelling))); key != Key(spellings[0]) || appended != "X"+key {
				t.Errorf("%q has the key %q and appends %q, but %q has %q", spelling, key, appended, spellings[0], Key(spellings[0]))
			}
			owners[key] = i
		}
	}
	if len(owners) != len(words) {
		t.Errorf("%d words have the keys %v", len(words), owners)
	}
}

// Format 1 compared categories by strings.ToLower and tags by strings.EqualFold.
func TestEveryCharacterFoldsAsItsOtherCasesDo(t *testing.T) {
	const lastWithCase = 0x1ffff
	for r := rune(0); r <= lastWithCase; r++ {
		folded := string(Append(nil, []byte(string(r))))
		for _, same := range []string{folded, strings.ToLower(string(r)), string(unicode.SimpleFold(r))} {
			if got := string(appendUnicode(nil, []byte(same))); got != folded {
				t.Errorf("%+q folds to %+q, and %+q to %+q", r, folded, same, got)
			}
		}
	}
}

func TestCommonTextIsFoldedWithoutAllocating(t *testing.T) {
	name := []byte("如家 Home Inn（人民广场店）")
	allocations := testing.AllocsPerRun(100, func() {
		var buffer [ShortBytes]byte
		if len(Append(buffer[:0], name)) != len(name) || Key("酒店") != "酒店" {
			t.Error("the text changed")
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// Folded text is stored, so the quick way must give just what the Unicode tables do.
func TestFoldingByCharacterAgreesWithTheTables(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for r := range rune(len(alone)) {
		// Characters that combine lie near one another, or among the accents.
		near := max(0, r+random.Int32N(64)-32)
		for _, text := range []string{"A" + string(r), string(near) + string(r), "가" + string(r) + "\u0301", string(r) + "é"} {
			if got, want := string(Append(nil, []byte(text))), string(appendUnicode(nil, []byte(text))); got != want {
				t.Fatalf("%+q folds to %+q, want %+q", text, got, want)
			}
		}
	}
}
