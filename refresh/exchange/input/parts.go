package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A heading that is not known whole is understood by its parts: a word for a
// field, and a subject that says whose it is. "Restaurant ID" and stop_lat are
// the place's own; brand_id and city_name belong to something else.

// part is one way to read a heading.
type part struct {
	field   field
	subject string // folded
	about   about
}

// about is what a subject is, from the likeliest to be the record itself.
type about uint8

const (
	aboutNothing  about = iota // it only qualifies a position, as in gps_lat
	aboutPlace                 // a kind of place
	aboutAnyPlace              // a word such as "site", which an event may mean otherwise
	aboutOther
	aboutNever // a corner of a box, or another place than this one
)

// words is a list of folded words.
type words []string

func newWords(list string) (folded words) {
	for word := range strings.FieldsSeq(list) {
		folded = append(folded, fold(word))
	}
	return folded
}

func (w words) has(word string) bool { return slices.Contains(w, word) }

// ends is true if a word is in the list or, where words have no spaces between them, ends in one that is.
func (w words) ends(word string) bool {
	return slices.ContainsFunc(w, func(known string) bool { return word == known || isUnspaced(known) && strings.HasSuffix(word, known) })
}

// isUnspaced is true of a word in Chinese, Japanese, Korean or Thai.
func isUnspaced(word string) bool {
	const firstUnspaced = 0x0e00
	first, _ := utf8.DecodeRuneInString(word)
	return first >= firstUnspaced
}

var (
	partWords = []struct {
		field field
		words words
	}{
		{fieldID, newWords(idWords)},
		{fieldName, newWords("name title " + nameWords + " 名 명")},
		{fieldLat, newWords("latitude " + latitudeWords + " lat y breite")},
		{fieldLon, newWords("longitude " + longitudeWords + " long lng lon x länge")},
		{fieldPosition, newWords(positionWords + " position location point gps coord")},
	}
	kindsOfPlace = newWords("restaurant hotel hostel motel cafe bar pub shop store outlet branch dealer merchant attraction sight landmark " +
		"museum monument park beach trail campground campsite stop station airport port school library hospital clinic pharmacy church " +
		"theater theatre cinema gym market building facility establishment accommodation lodging spot hotspot charger poi place venue business listing " +
		"dba établissement commerce magasin gare arrêt lieu équipement estación establecimiento restaurante tienda lugar parada estabelecimento " +
		"ristorante albergo struttura haltestelle standort einrichtung betrieb filiale объекта " +
		"酒店 宾馆 民宿 饭店 飯店 旅館 餐厅 餐廳 餐馆 商户 商家 商铺 店铺 店 景点 景點 景区 站 站点 场所 地点 设施 机构 医院 学校 公园 房源 " +
		"施設 店舗 駅 スポット ホテル 場所 病院 公園 시설 업소 사업장 매장 장소 관광지 정류장")
	anyPlaces = newWords("site location property feature point asset")
	// qualifiers say what kind of coordinates these are, and not whose.
	qualifiers = newWords("geo gps geom geometry location loc position pos coord coords coordinate coordinates geocode geocodes geocoded main point " +
		"center centre centroid decimal dd deg degrees wgs gcj bd baidu amap gaode map google address context new mapped " +
		"geographic géographiques geografische geographische geogr koordinate coordenada coordenadas coordonnées 坐标 座標 中心 中心点 位置 百度 高德 腾讯 火星 地理")
	strangers = newWords("min max bbox bounds viewport northeast southwest low high nearest closest nearby parent next previous owner host user " +
		"最近 附近 所属 最寄")
	weakWords  = newWords("x y breite länge")
	connectors = newWords("of the de du del della des der do da la le l d 的 の")

	// notOneHeading finds OpenStreetMap's brand:name, and a row of data or one that is not yet cut into cells.
	notOneHeading = regexp.MustCompile(`[:;|\t]|,\S|\d\.\d`)
	// wordPattern cuts at punctuation, at a capital within a word, around digits, and where the script changes.
	wordPattern = regexp.MustCompile(`\p{Lu}?[\p{Ll}\pM]+|[\p{Lu}\pM]+|[\p{Lo}\p{Lm}\pM]+`)
)

// partsOf returns each way to read a heading by its parts.
func partsOf(heading string) (parts []part) {
	if notOneHeading.MatchString(heading) {
		return nil
	}
	var all []string
	for _, word := range wordPattern.FindAllString(remark.ReplaceAllString(heading, ""), -1) {
		if word = fold(word); word != "" && !connectors.has(word) {
			all = append(all, word)
		}
	}
	for _, candidate := range partWords {
		subject, word := cutWord(all, candidate.words)
		if word == "" {
			continue
		}
		p := part{field: candidate.field, subject: strings.Join(subject, "")}
		if p.field == fieldID || p.field == fieldName {
			p.about = aboutWhom(subject)
			// In owner.store.name the store is the owner's.
			if strings.Count(heading, ".") > 1 || strings.Contains(heading, ".") && len(subject) > 1 {
				continue
			}
		} else {
			p.about = aboutWhom(slices.DeleteFunc(subject, qualifiers.has))
			// These words are too common to be believed of just anything.
			if p.about != aboutNothing && (weakWords.has(word) || p.field == fieldPosition && p.about != aboutPlace) {
				continue
			}
		}
		parts = append(parts, p)
	}
	return parts
}

// cutWord finds one of some words in a heading, and returns the rest. It may
// be joined to the rest, as in spotname and 医院名称.
func cutWord(heading []string, wanted words) (rest []string, found string) {
	if at := slices.IndexFunc(heading, wanted.has); at >= 0 {
		return slices.Delete(slices.Clone(heading), at, at+1), heading[at]
	}
	if len(heading) == 0 {
		return nil, ""
	}
	last := len(heading) - 1
	for _, word := range wanted {
		if before, ok := strings.CutSuffix(heading[last], word); ok {
			return append(slices.Clone(heading[:last]), before), word
		}
		if after, ok := strings.CutPrefix(heading[0], word); ok {
			return append([]string{after}, heading[1:]...), word
		}
	}
	return nil, ""
}

// aboutWhom goes by a subject's last word: a bus stop is a stop, and a hotel chain is no hotel.
func aboutWhom(subject []string) about {
	if len(subject) == 0 {
		return aboutNothing
	}
	isStranger := func(word string) bool {
		return slices.ContainsFunc(strangers, func(s string) bool { return word == s || isUnspaced(s) && strings.Contains(word, s) })
	}
	switch last := subject[len(subject)-1]; {
	case slices.ContainsFunc(subject, isStranger):
		return aboutNever
	case kindsOfPlace.ends(last):
		return aboutPlace
	case anyPlaces.has(last):
		return aboutAnyPlace
	}
	return aboutOther
}

// candidate is a column, read by its parts.
type candidate struct {
	part
	column int
}

// candidates has the columns that hold no field yet, by the field that they might.
type candidates [fieldCount][]candidate

func (c *candidates) withSubject(f field, subject string) (candidate, bool) {
	at := slices.IndexFunc(c[f], func(other candidate) bool { return other.subject == subject })
	if at < 0 {
		return candidate{}, false
	}
	return c[f][at], true
}

// placeByParts finds a position, and returns whose it is if its heading says. A
// latitude counts only beside a longitude of the same subject, so "flat" is none.
func (l *layout) placeByParts(c *candidates, isResource bool) (subject string) {
	var pairs [][2]candidate
	for _, lat := range c[fieldLat] {
		if lon, ok := c.withSubject(fieldLon, lat.subject); ok && lat.column != lon.column && lat.about != aboutNever {
			pairs = append(pairs, [2]candidate{lat, lon})
		}
	}
	slices.SortStableFunc(pairs, func(a, b [2]candidate) int { return int(a[0].about) - int(b[0].about) })
	for _, position := range c[fieldPosition] {
		if isResource && position.about <= aboutPlace {
			l.offer(meaning{fieldPosition, rankByParts}, position.column)
		}
	}
	if len(pairs) == 0 || l.has(fieldLat) && l.has(fieldLon) && l.ranks[fieldLat] < rankByParts || l.has(fieldPosition) && l.ranks[fieldPosition] < rankByParts {
		return ""
	}
	lat, lon := pairs[0][0], pairs[0][1]
	foreign := lat.about == aboutOther
	if foreign && (!isResource || l.hasPosition()) {
		return ""
	}
	if len(pairs) > 1 && pairs[1][0].about == lat.about {
		rivals := fmt.Sprintf("%.40q and %.40q", l.names[lat.column], l.names[pairs[1][0].column])
		if lat.about != aboutNothing || lat.subject == pairs[1][0].subject { // lat1 and lat2
			l.rivalPositions = rivals
			return ""
		}
		l.doubt("of the latitudes %s, the first is taken: choose with Options.Map lat=COLUMN,lon=COLUMN", rivals)
	}
	l.offer(meaning{fieldLat, rankByParts}, lat.column)
	l.offer(meaning{fieldLon, rankByParts}, lon.column)
	if foreign && !l.namesOnly(c, lat.subject) {
		l.doubt("the position is taken from %.40q, which may not be the place's own: check it", l.names[lat.column])
	}
	return lat.subject
}

// namesOnly is true if the one thing that a row names is the subject, as in city_name, city_lat, city_lon.
func (l *layout) namesOnly(c *candidates, subject string) bool {
	_, named := c.withSubject(fieldName, subject)
	return named && !l.has(fieldName) && !slices.ContainsFunc(c[fieldName], func(other candidate) bool { return other.about == aboutPlace })
}

// identifyByParts finds a resource's name and id, given whose position it has.
func (l *layout) identifyByParts(c *candidates, placed string) {
	if placed != "" && aboutWhom([]string{placed}) == aboutOther && !l.namesOnly(c, placed) {
		placed = ""
	}
	// own returns the likeliest of the columns that could be the place's own.
	own := func(f, partner field) (best []candidate) {
		most := 0
		for _, next := range c[f] {
			likelihood := 0
			if next.about == aboutPlace || next.about == aboutAnyPlace {
				likelihood = 1
				if _, ok := c.withSubject(partner, next.subject); ok {
					likelihood++
				}
			}
			if placed != "" && next.subject == placed {
				likelihood = 3
			}
			if likelihood > most {
				most = likelihood
				best = nil
			}
			if likelihood == most && most > 0 {
				best = append(best, next)
			}
		}
		return best
	}
	names := own(fieldName, fieldID)
	if l.has(fieldName) && l.ranks[fieldName] < rankByParts {
		// Beside a plain name, station_name and station_id describe some other place.
		c[fieldID] = slices.DeleteFunc(c[fieldID], func(id candidate) bool {
			_, named := c.withSubject(fieldName, id.subject)
			return named && id.subject != placed
		})
	} else if len(names) > 0 {
		l.take(fieldName, names)
		// A restaurant's id is not station_id, though it may be location_id.
		c[fieldID] = slices.DeleteFunc(c[fieldID], func(id candidate) bool {
			return id.subject != names[0].subject && id.about != aboutAnyPlace && names[0].about != aboutAnyPlace
		})
	}
	if !l.has(fieldID) {
		l.take(fieldID, own(fieldID, fieldName))
	}
}

// referByParts finds the resource that an event or a night is about.
func (l *layout) referByParts(c *candidates) {
	if !l.has(fieldResourceID) {
		l.take(fieldResourceID, slices.DeleteFunc(c[fieldID], func(id candidate) bool { return id.about != aboutPlace }))
	}
}

// take gives a field the first of some equally likely columns.
func (l *layout) take(f field, equals []candidate) {
	if len(equals) == 0 {
		return
	}
	l.offer(meaning{f, rankByParts}, equals[0].column)
	if len(equals) > 1 && l.columns[f] == equals[0].column {
		l.doubt("%.40q is taken for the %s, and not %.40q: choose with Options.Map %[2]s=COLUMN", l.names[equals[0].column], f, l.names[equals[1].column])
	}
}
