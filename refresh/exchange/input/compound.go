package input

import (
	"fmt"
	"slices"
	"strings"
)

// compound is a way to make a heading for a field out of several words, as
// avgScore, allCommentNum and 店铺评分 are made. The heading may hold no other words
// than these and the kinds of place, so weather_score is not a rating.
type compound struct {
	field field
	// required has lists of words, from each of which the heading needs one.
	required []words
	optional words
}

const (
	reviewWords = "reviews comments ratings votes review comment rating vote 评论 評論 评价 評價 点评 评分 "
	whoseWords  = "all user users customer guest google stats 用户 总 "
	meanWords   = "avg average mean 平均 "
)

// compounds are tried in order.
var compounds = []compound{
	{fieldRatingCount, signs(reviewWords, "count counts cnt num nums number nb 数 數"), newWords(whoseWords + "total of no 量 人 条")},
	{fieldRatingCount, signs("reviews comments ratings votes vote", "total"), newWords(whoseWords)},
	{fieldRating, signs("rating ratings score scores 评分 評分 得分"), newWords(reviewWords + whoseWords + meanWords + "overall total aggregate wm 综合 总体")},
	{
		fieldPrice, signs("price prices cost 价 價 人均"),
		newWords(meanWords + "min minimum lowest start starting from per person night nightly room ticket usd eur gbp cny rmb 格 均 房 票 门票 起 最低 参考 消费"),
	},
	{
		fieldCategory, signs("category categories cate type cuisines 类 類 菜系"),
		newWords("room property fsq main primary top big mid middle small sub first second third front back level 1 2 3 name names label labels " +
			"型 别 別 分 品 大 中 小 主 子 一级 二级 三级 行业 名称"),
	},
	{fieldType, signs("event behavior behaviour action activity interaction 行为 事件 操作 动作"), newWords("user type name kind code 用户 类型 类别 名称")},
}

// compoundMeaning reads a folded heading as a compound for one of some fields.
func compoundMeaning(heading string, fields []field) meaning {
	for _, c := range compounds {
		if slices.Contains(fields, c.field) && c.makes(heading) {
			return meaning{c.field, rankCompound}
		}
	}
	return meaning{}
}

func (c *compound) makes(heading string) bool {
	for _, list := range c.required {
		if !slices.ContainsFunc(list, func(word string) bool { return strings.Contains(heading, word) }) {
			return false
		}
	}
	return slices.Concat(slices.Concat(c.required...), c.optional, kindsOfPlace).spell(heading)
}

// spell is true if a text is some of the words, run together.
func (w words) spell(text string) bool {
	return text == "" || slices.ContainsFunc(w, func(word string) bool {
		rest, found := strings.CutPrefix(text, word)
		return found && w.spell(rest)
	})
}

// missed has the fields that a file is likely to have, though no heading was
// known. Each is looked for beside another field, by the likeliest words first.
var missed = []struct {
	field, beside field
	words         words
	otherwise     string
}{
	{fieldName, fieldID, newWords("name"), ""},
	{fieldRating, fieldRatingCount, newWords("rating score 评分 stars star 星 power"), ""},
	{fieldCategory, noField, newWords("categor type class kind cuisine 类"), ", or give them all one with Options.Category"},
	{fieldType, fieldResourceID, newWords("behav action 行为 type event 类型 click booking"), "; without one, each event counts as a visit"},
}

// warnOfMissed speaks up once every column is known.
func (m *Mapper[T]) warnOfMissed() {
	if m.kind.keepsRest && !m.report.maps(fieldName) && !m.report.maps(fieldID) {
		m.report.warnOnce("no column is known as a name or an id, so the resources are nameless and their ids are made up: " +
			"choose columns with Options.Map name=COLUMN,id=COLUMN")
	}
	for _, miss := range missed {
		_, chosen := m.naming.mapped[miss.field]
		expected := slices.Contains(m.kind.fields, miss.field) && (miss.beside == noField || m.report.maps(miss.beside))
		if !expected || chosen || m.options.Merge || m.report.maps(miss.field) {
			continue
		}
		if column := m.unusedColumn(miss.words); column != "" {
			m.report.warnOnce(fmt.Sprintf("no column is known as the %s: if it is %.40q, say so with Options.Map %[1]s=%.40[2]s%[3]s", miss.field, column, miss.otherwise))
		}
	}
}

// unusedColumn returns a column that holds no field, and has one of some words in its name.
func (m *Mapper[T]) unusedColumn(wanted words) string {
	for _, word := range wanted {
		for _, other := range m.layout.others {
			if strings.Contains(fold(other.name), word) && !slices.Contains(m.layout.columns[:], other.column) {
				return other.name
			}
		}
	}
	return ""
}
