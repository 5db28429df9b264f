package modeltest

import (
	"slices"
	"strings"

	"lbs/bench/oracle"
	"lbs/grid"
	"lbs/internal/layout/record"
	"lbs/internal/text/meaning"
)

// Names are drawn from few parts, which sound and look alike, so that most queries have near misses.
var (
	characters = []rune("星巴克银行重庆长西安先上海医院店銀醫あ스타탑벅七")
	readings   = strings.Fields("xing ba ke yin hang chong qing chang xi an xian shang hai yi yuan dian yin yi あ 스 탑 타 ㅂ 7")
	latinWords = strings.Fields("a an xi bar park hotel motel Hôtel hostel xian Straße starbucks starbuck's stardust Wal-Mart " +
		"riverside riversides international intercontinental 7 10086 1008611 K11 москва Köln koeln St. saint & and")
)

// name returns the name of a resource, with some parts that few others have.
func (w *World) name() string {
	var name strings.Builder
	for range pick(w, 1, 2, 2, 3) {
		switch w.IntN(5) {
		case 0, 1:
			for range 1 + w.IntN(6) {
				name.WriteRune(pick(w, characters...))
			}
		case 2:
			name.WriteString(w.mistype(pick(w, latinWords...)))
		default:
			name.WriteString(pick(w, latinWords...))
		}
		name.WriteString(pick(w, " ", " ", " ", "", "-"))
	}
	return name.String()
}

// mistype makes one typo.
func (w *World) mistype(text string) string {
	letters := []rune(text)
	at := w.IntN(len(letters))
	other := rune('a' + w.IntN(26))
	switch typo := w.IntN(4); {
	case typo == 0:
		letters[at] = other
	case typo == 1 || len(letters) == 1:
		letters = slices.Insert(letters, at, other)
	case typo == 2 || at == 0:
		letters = slices.Delete(letters, at, at+1)
	default:
		letters[at-1], letters[at] = letters[at], letters[at-1]
	}
	return string(letters)
}

// Text returns what someone might type in search of a resource of a model.
func (w *World) Text(m Model) string {
	r := m[w.ID()]
	parts := strings.Fields(strings.Join([]string{pick(w, r.Name, r.Name, r.Name, w.name()), r.Attributes["brand"], pick(w, "", "", r.Category)}, " "))
	w.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	parts = parts[:min(len(parts), pick(w, 1, 1, 2, 3))]
	for i, part := range parts {
		switch w.IntN(6) {
		case 0:
			parts[i] = w.mistype(part)
		case 1:
			parts[i] = w.mistype(w.mistype(part))
		case 2, 3:
			parts[i] = w.romanise(part)
		}
	}
	text := []rune(strings.Join(parts, " "))
	if len(text) > 0 && w.IntN(2) == 0 {
		text = text[:1+w.IntN(len(text))]
	}
	return string(text)
}

// romanise types some characters as pinyin or initials, and may leave some out.
func (w *World) romanise(text string) string {
	ways := pick(w, "p", "i", "pi", "cp", "cpi", "cc-", "ppp-")
	var typed strings.Builder
	for _, r := range text {
		at := slices.Index(characters, r)
		switch way := ways[w.IntN(len(ways))]; {
		case at < 0 || way == 'c':
			typed.WriteRune(r)
		case way == 'p':
			typed.WriteString(readings[at])
		case way == 'i':
			typed.WriteRune([]rune(readings[at])[0])
		}
	}
	return typed.String()
}

// Scanner answers the questions of package meaning by scanning some resources, for a caller at a position.
func Scanner(position grid.Point, resources []record.Record, isOpen func(record.Record) bool) meaning.Catalogue {
	return oracle.Scanner{Query: oracle.Query{Position: position, IsOpen: isOpen}, Resources: resources}
}
