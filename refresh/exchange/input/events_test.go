package input_test

import (
	"strings"
	"testing"

	"lbs/index/event"
	"lbs/refresh/exchange/input"
)

var shanghai = input.Options{Timezone: "Asia/Shanghai"}

func TestSpellingsOfOneTime(t *testing.T) {
	for _, text := range []string{
		"2014-04-16T17:55:00+08:00", "2014-04-16T09:55:00Z", "2014-04-16t09:55z", "2014-04-16 17:55:00.000", "2014-04-16 15:25:00+0530",
		"2014-04-16 01:55:00-08", "2014-04-16 09:55:00 UTC", "2014-04-16 17:55:00 +0800 CST", "20140416 17:55", "20140416T095500Z",
		"201404161755", "20140416175500", "2014/4/16 17:55", "2014/4/16 5:55 PM", "2014年4月16日 下午5:55", "2014年4月16日17时55分00秒",
		"16/Apr/2014:17:55:00 +0800", "[16/Apr/2014:17:55:00 +0800]", "Wed, 16 Apr 2014 09:55:00 GMT", "Wed Apr 16 17:55:00 CST 2014",
		"April 16th, 2014 5:55pm", "16-Apr-14 17:55", "16.04.2014 17.55", "4/16/14 17:55", "２０１４－０４－１６　１７：５５",
		"1397642100", "1397642100.000", "1397642100000", "1397642100000000", "1397642100000000000", "41745.74652777778",
	} {
		t.Run(text, func(t *testing.T) {
			check(t, eventsIn("uid;time\n1;"+text, shanghai), example{want: "2014-04-16T09:55:00Z user=1"})
		})
	}
	for _, text := range []string{"", "2014-02-30", "2014-13-01", "2014-04-16 25:00", "17:55", "2014-04", "123", "1.39764E+12", "soon", "2014-04-16 17:55 PST"} {
		t.Run("not "+text, func(t *testing.T) {
			check(t, eventsIn("uid;time\n1;"+text, shanghai), example{refusal: "line 2: time"})
		})
	}
}

const combinedLine = `10.0.0.1 - - [16/Apr/2014:05:55:00 +0800] "GET /%E9%85%92%E5%BA%97?user_id=7&page=2&type=hotel HTTP/1.1" 200 12 "-" "Mozilla \x22x\x22"`

var eventExamples = []example{
	{
		name: "every field", text: "时间,用户ID,sessionId,device_id,cookie_id,openid,customer_id,resource_id,页面,type,lat,lon,金额,event_id,request_id,x1\n" +
			"1397642100,007,s,d,c,o,k,r,/p,下单,1,2,¥5.5,e,q,z",
		want:   "2014-04-16T09:55:00Z user=007 session=s device=d cookie=c open=o customer=k resource=r page=/p type=order event=e request=q at=1.0000000,2.0000000 amount=5.5",
		report: `unused       <- "x1"`,
	},
	{name: "no zone", text: "uid,time\n1,2022/12/31 0:25", want: "2022-12-31T00:25:00Z user=1", report: "Options.Timezone"},
	{name: "an offset for a zone", text: "uid,time\n1,2022/12/31 0:25", options: input.Options{Timezone: "+08:00"}, want: "2022-12-30T16:25:00Z user=1"},
	{name: "unknown zone", text: "uid,time", options: input.Options{Timezone: "Beijing"}, refusal: `Options.Timezone "Beijing"`},
	{name: "date and time apart", text: "uid,date,time\n1,2022-12-31,0:25", want: "2022-12-31T00:25:00Z user=1"},
	{name: "day or month", text: "uid,time\n1,01/01/2024\n1,01/02/2024", options: skipBad, refusal: "line 3…Options.DateOrder dmy or Options.DateOrder mdy"},
	{name: "day or year", text: "uid,time\n1,16/04/14", refusal: "Options.DateOrder dmy or Options.DateOrder ymd"},
	{name: "a later row settles the order", text: "uid,time\n1,01/02/2024\n1,13/02/2024", want: "2024-02-01T00:00:00Z user=1; 2024-02-13T00:00:00Z user=1"},
	{name: "orders disagree", text: "uid,time\n1,01/02/2024\n1,13/02/2024\n1,02/14/2024", options: skipBad, refusal: "line 4…line 3…Options.DateOrder"},
	{name: "order given", text: "uid,time\n1,01/02/2024\n1,2024-03-04", options: input.Options{DateOrder: "mdy"}, want: "2024-01-02T00:00:00Z user=1; 2024-03-04T00:00:00Z user=1"},
	{name: "R's missing user", text: "uid,device_id,time\nNA,d,1397642100", want: "2014-04-16T09:55:00Z device=d"},
	{name: "R's missing event id", text: "uid,event_id,time\nna,NA,1397642100", want: "2014-04-16T09:55:00Z user=na"},
	{name: "a sum in wide brackets", text: "uid,amount,time\nu,（50）,1397642100", refusal: "amount…negative"},
	{name: "nobody", text: "uid,time\n,1397642100", refusal: "line 2: user_id"},
	{name: "far in the future", text: "uid,time\n1,9099041605", refusal: "line 2: time"},
	{name: "a stranger in a log", text: "1397642100 -", options: input.Options{LogFormat: "$msec $cookie_uid"}, want: "2014-04-16T09:55:00Z user=-"},
	{name: "rounded id", text: "uid,time\n1.23457E+17,1397642100", refusal: "rounded…as text"},
	{name: "unknown type", text: "uid,time,type\n1,1397642100,cart", refusal: `"cart"…Options.Map type=`},
	{
		name: "types that are signs", text: "uid,time,item_id,type\n1,1397642100,h,1.0\n1,1397642100,h,-1\n1,1397642100,h,👍\n1,1397642100,h,👎",
		options: input.Options{EventType: map[string]string{"1": "save", "-1": "skip", "👍": "click", "👎": "skip"}},
		want:    "2014-04-16T09:55:00Z user=1 resource=h type=save; 2014-04-16T09:55:00Z user=1 resource=h type=click",
	},
	{name: "an unknown sign", text: "uid,time,type\n1,1397642100,👎", refusal: "line 2…Options.EventType"},
	{name: "one word for two types", text: "uid,time", options: input.Options{EventType: map[string]string{"a-b": "view", "a_b": "skip"}}, refusal: "Options.EventType…two types"},
	{name: "a refund in brackets", text: "uid,time,amount\n1,1397642100,($50.00)", refusal: "line 2: amount…negative"},
	{
		name: "Google Analytics in capitals", want: "2014-04-16T09:55:00Z cookie=c resource=h",
		text: `{"TIME":1397642100,"USER_PSEUDO_ID":"c","ITEMS":[{"item_id":"h"}],"EVENT_PARAMS":[{"key":"a"}]}`,
	},
	{name: "Hive without columns", text: "1\x011397642100\x01\\N", refusal: "Hive…Options.Columns"},
	{
		name: "Hive", text: "1\x011397642100\x01\\N\n2\x011397642100\x01\"a,b,c\n", options: input.Options{Columns: []string{"user_id", "time", "page"}},
		want: `2014-04-16T09:55:00Z user=1; 2014-04-16T09:55:00Z user=2 page="a,b,c`,
	},
	{name: "Hive with other columns", text: "1\x011397642100", options: input.Options{Columns: []string{"user_id", "time", "page"}}, refusal: "2 cells…Options.Columns names 3"},
	{name: "nginx's default", text: combinedLine, want: "2014-04-15T21:55:00Z user=7 page=/酒店"},
	{name: "nginx with more", text: combinedLine + ` "-"`, refusal: "line 1…Options.LogFormat"},
	{
		name: "nginx by address", text: combinedLine, options: mapping("device_id", "remote_addr", "page", "http_user_agent"),
		want: `2014-04-15T21:55:00Z user=7 device=10.0.0.1 page=Mozilla "x"`,
	},
	{
		name: "nginx directive", text: `16/Apr/2014:05:55:00 +0800 1.1.1.1, 2.2.2.2 /a?b=1 "s\"1" u9` + "\nnoise\n\xff",
		options: input.Options{SkipBad: true, LogFormat: `log_format main escape=json '$time_local $http_x_forwarded_for '
			'$uri$is_args$args "${cookie_session_id}" $http_x_user_id';`},
		want: `2014-04-15T21:55:00Z user=u9 session=s"1 page=/a`, report: "skipped line 2…skipped line 3",
	},
	{
		name: "nginx with tabs", text: "1397642100.500\tu1\t", options: input.Options{LogFormat: `$msec\t$cookie_uid\t$arg_resource_id`},
		want: "2014-04-16T09:55:00.5Z cookie=u1",
	},
	{name: "nginx format eaten by the shell", text: combinedLine, options: input.Options{LogFormat: ` -  [] ""`}, refusal: "single quotes"},
}

func TestEvents(t *testing.T) { checkAll(t, eventsIn, eventExamples) }

func TestTags(t *testing.T) {
	tagsIn := func(text string, options input.Options) *input.Reader[event.Tag] {
		options.Stdin = strings.NewReader(text)
		return input.Tags([]string{"-"}, options)
	}
	checkAll(t, tagsIn, []example{
		{name: "whole", text: "用户ID,维度,标签,权重,日期\n007,Behavior,夜猫子,0.5,20240131", options: shanghai, want: "007 behaviour 夜猫子 0.5 2024-01-31"},
		{name: "least", text: `{"user_id":1,"label":"vip"}`, want: "1 attributes vip 1"},
		{name: "no label", text: "user_id,label\n1,", refusal: "line 2: label"},
		{name: "unknown dimension", text: "user_id,label,dimension\n1,a,mood", refusal: "mood…social"},
		{name: "weight in words", text: "user_id,label,weight\n1,a,high", refusal: "weight…high"},
	})
}
