package hours

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

const longestWordBytes = len("法定节假日正常开放")

// words gives the tokens of each word or mark, in lower case. In these lists, _ stands for a space within a word.
var words = sync.OnceValue(func() map[string][]token {
	all := map[string][]token{}
	add := func(spellings string, tokens ...token) {
		for spelling := range strings.SplitSeq(spellings, " ") {
			all[strings.ReplaceAll(spelling, "_", " ")] = tokens
		}
	}
	for k, spellings := range map[kind]string{
		kindFiller:         "daily daily: everyday every_day on from 每 每天 每日 全年 全年无休 无休 营业时间 营业时间: 开放时间 开放时间:",
		kindNextDay:        "次日 翌日 第二天",
		kindEndedNextDay:   "(next_day) (次日)",
		kindAllDay:         "24/7 24_hours 24_hrs 24h 24小时 24_小时 全天 全天24小时",
		kindWeekend:        "周末 双休日",
		kindExceptHolidays: "except_holidays except_public_holidays except_ph 节假日除外 法定节假日除外 法定假日除外",
		kindEaster:         "easter",
		kindWeek:           "week",
		kindDays:           "day days",
		kindOpen:           "open 营业 开放",
		kindOff:            "off closed 休 休息 店休 公休 闭馆 闭园 闭店 关闭 全天关闭 全天不开放 不营业 不开放 暂停营业 暂停开放",
		kindUnknown:        "unknown",
		kindDash:           "- – — ~ 〜 to through 至 到",
		kindPlus:           "+",
		kindComma:          ", & and 、 ､ 及 和",
		kindColon:          ":",
		kindSlash:          "/",
		kindLeft:           "[",
		kindRight:          "]",
		kindBreak:          "\n 。 ｡ ( ) |",
		kindSemicolon:      ";",
		kindFallback:       "||",
	} {
		add(spellings, token{kind: k})
	}
	for class, spellings := range map[int]string{
		publicHolidays: "ph holiday holidays public_holiday public_holidays bank_holidays 节假日 法定节假日 法定假日 国定假日",
		schoolHolidays: "sh 寒暑假",
		workingDays:    "工作日 法定工作日",
		restDays:       "非工作日",
	} {
		add(spellings, token{kind: kindHoliday, value: class})
	}
	for _, asUsual := range strings.Fields("不休 无休 照常 照常营业 照常开放 正常营业 正常开放") {
		add("节假日"+asUsual+" 法定节假日"+asUsual, token{kind: kindHolidaysAsUsual})
	}
	for d, numerals := range []string{"日天", "一", "二", "三", "四", "五", "六"} {
		named := weekdayToken(time.Weekday(d))
		name := strings.ToLower(time.Weekday(d).String())
		add(fmt.Sprintf("%s %[1]ss %[2]s %[2]s. %[3]s", name, name[:3], name[:2]), named)
		for _, numeral := range numerals {
			add(fmt.Sprintf("周%c 週%[1]c 星期%[1]c 礼拜%[1]c", numeral), named)
		}
	}
	add("tues", weekdayToken(time.Tuesday))
	add("weds", weekdayToken(time.Wednesday))
	add("thur thurs", weekdayToken(time.Thursday))
	add("weekdays", weekdayToken(time.Monday), token{kind: kindDash}, weekdayToken(time.Friday))
	add("weekend weekends", saturdayToSunday...)
	for month := time.January; month <= time.December; month++ {
		name := strings.ToLower(month.String())
		add(name+" "+name[:3], token{kind: kindMonth, value: int(month)})
	}
	add("sept", token{kind: kindMonth, value: int(time.September)})
	for hour, spellings := range map[int]string{0: "凌晨", 1: "早 早上 上午", 10: "中午", 12: "下午", 16: "晚 晚上"} {
		add(spellings, token{kind: kindDayPart, value: 60 * hour})
	}
	add("noon", token{kind: kindDayPart, value: halfADay}, token{kind: kindClock})
	add("midnight", token{kind: kindDayPart}, token{kind: kindClock})
	return all
})

func weekdayToken(d time.Weekday) token { return token{kind: kindWeekday, value: int(d)} }

var saturdayToSunday = []token{weekdayToken(time.Saturday), {kind: kindDash}, weekdayToken(time.Sunday)}
