package synthetic

import "strings"

// nameCharacters are what made-up Chinese names are drawn from, the commonest first.
var nameCharacters = []rune("" +
	"新华金东海南江山湖安阳天大中龙城西北花明和福兴光德永宝林泰家春宁文丰云长港桥园美盛星源嘉乐" +
	"佳祥瑞康锦悦红青银月秋湾阁轩府庭苑岸泉景亭溪玉香凤鑫隆顺达恒昌富贵荣万百千三五八九一小老好" +
	"王李张刘陈杨黄赵吴周徐孙马朱胡郭何高罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏" +
	"吕丁任沈姚卢姜崔钟谭陆汪范石廖贾夏韦付方白邹孟熊秦邱尹薛闫段雷侯史陶黎贺顾毛郝龚邵钱严武戴" +
	"莫孔向汤松竹梅兰菊荷莲桂柳桃杏樱枫柏杉榕棠梧桐芳草蓉薇芙萍茉莉芝蕙荔橙橘柚梨枣麦稻禾谷豆米" +
	"川河洲岛浦滨塘潭池渡泽涛波浪潮洋汇沙峰岭岩坡原野坊巷里村庄乡镇门关楼台塔宫殿堂舍居屋院廊厢" +
	"日辰晨朝晓旭晖曦霞虹雨雪霜露风岚冬晴暖清凉碧翠紫蓝绿丹彩素墨鹤燕鹿鹏麟虎狮象鱼鲤蝶鸿雁莺鹭" +
	"仁义礼智信诚善真正平静雅逸怡欣喜欢吉庆寿禄财旺发利益通广博宏伟远腾飞翔跃升登冠元首尚品优良" +
	"聚集合众同友邻亲爱心意情缘梦思忆念望观听闻品味鲜甜醇浓淡珍珠翡琪琳瑶璟琥珀晶钻鼎尊御皇帝君" +
	"世纪时代今古汉晋楚蜀粤湘闽鲁徽赣滇黔陇沪京津渝杭扬姑巴塞欧亚澳联邦国际环球宇航帆舟船车驿站" +
	"诗书画琴棋歌舞韵律音笛箫弦艺匠工巧妙奇秀丽俊英杰豪雄威力健活泼童宜舒适闲漫步游行旅途归来往" +
	"上下左右前后内外半双两四六七十满全多有无常久初本然如若可亦之知见得成立建开启迎送留栖隐藏寻" +
	"禧祺祯裕源泓润涵沐沁洁淳澄澜瀚灵慧敏睿哲贤圣仙佛禅道玄太极乾坤震巽岳衡嵩昆仑峨眉庐岱崂雁荡" +
	"叔伯哥姐妹婆爷娘嫂胖阿妈兄弟郎姨翁牛羊鸡鸭鹅虾蟹蚝椒麻辣酸咸酥糯蜜糖果蔬笋菇藕葱蒜茴薯芋栗" +
	"灯火炉灶锅碗盏杯壶坛罐篮筐席帘窗檐瓦砖木铁铜钢锡陶瓷丝绸棉锦绣纱羽绒铃钟鼓旗剑弓盾印章卷册")

// trade is how places of one category name themselves.
type trade struct {
	// nouns end a Chinese name, the commonest first.
	nouns []string
	// english end an English or a Latin one.
	english []string
	// chainShare is how many of its places belong to a chain.
	chainShare float64
	hours      *timetable
}

func newTrade(chainShare float64, hours *timetable, nouns, english string) trade {
	return trade{nouns: strings.Fields(nouns), english: strings.Split(english, ","), chainShare: chainShare, hours: hours}
}

// trades are by the name of a category.
var trades = map[string]trade{
	"restaurant": newTrade(0.25, mealHours, "餐厅 饭店 火锅 面馆 烧烤 小吃 酒楼 家常菜 私房菜 川菜馆 饺子馆 牛肉面 大排档 海鲜城 米线 食府 快餐 麻辣烫 日本料理 茶餐厅",
		"Restaurant,Kitchen,Bistro,Grill,Noodle House,Hot Pot,Trattoria,Diner"),
	"hotel":    newTrade(0.3, deskHours, "酒店 宾馆 大酒店 民宿 客栈 商务酒店 精品酒店 公寓 旅馆 度假村 国际大酒店", "Hotel,Inn,Suites,Resort,Guesthouse,Boutique Hotel"),
	"sight":    newTrade(0, visitingHours, "景区 广场 古镇 故居 风景区 老街 遗址 观景台 纪念碑 生态园", "Scenic Area,Square,Old Town,Tower,Memorial"),
	"cafe":     newTrade(0.45, shopHours, "咖啡 咖啡馆 奶茶 茶饮 甜品 咖啡屋", "Coffee,Café,Roasters,Espresso Bar"),
	"shop":     newTrade(0.4, shopHours, "超市 便利店 商行 百货 服饰 烟酒 生活馆 专卖店 五金店 水果店", "Store,Mart,Boutique,Supermarket,Outlet"),
	"bar":      newTrade(0.1, nightHours, "酒吧 酒馆 精酿 清吧 音乐餐吧", "Bar,Pub,Taproom,Lounge"),
	"bakery":   newTrade(0.4, shopHours, "烘焙 面包房 蛋糕 饼屋 糕点", "Bakery,Pâtisserie,Cakes,Bäckerei"),
	"teahouse": newTrade(0.1, shopHours, "茶馆 茶楼 茶舍 茶庄", "Teahouse,Tea Room"),
	"park":     newTrade(0, visitingHours, "公园 绿地 湿地公园 森林公园 体育公园 植物园", "Park,Garden,Wetland Park"),
	"pharmacy": newTrade(0.6, shopHours, "大药房 药店 药房 医药", "Pharmacy,Chemist"),
	"hostel":   newTrade(0.1, deskHours, "青年旅舍 青旅 国际青年旅舍", "Hostel,Youth Hostel"),
	"market":   newTrade(0.05, shopHours, "菜市场 农贸市场 市场 批发市场 市集", "Market,Bazaar"),
	"gym":      newTrade(0.3, shopHours, "健身 健身房 瑜伽 游泳馆 体育馆", "Fitness,Gym,Yoga"),
	"spa":      newTrade(0.15, nightHours, "足浴 汤泉 养生馆 温泉 洗浴中心", "Spa,Hot Spring"),
	"cinema":   newTrade(0.6, nightHours, "影城 电影院 国际影城", "Cinema,Cineplex"),
	"bookshop": newTrade(0.35, shopHours, "书店 书屋 书城 书局", "Books,Bookstore"),
	"museum":   newTrade(0, visitingHours, "博物馆 纪念馆 美术馆 展览馆 科技馆", "Museum,Gallery"),
	"karaoke":  newTrade(0.3, nightHours, "KTV 量贩KTV 歌厅", "KTV,Karaoke"),
	"temple":   newTrade(0, visitingHours, "寺 禅寺 庙 观 庵", "Temple,Monastery"),
	"theatre":  newTrade(0.05, nightHours, "剧院 大剧院 剧场 音乐厅", "Theatre,Concert Hall"),
}

var (
	streetNouns = strings.Fields("路 街 大道 广场 南路 北路 东路 西路 新村 中心")
	ordinals    = strings.Fields("第一 第二 第三 第四 第五 第六")

	englishWords = strings.Fields(`Golden Royal Garden Grand River Green Blue Red Little Old New Sunny Happy Lucky Dragon Jade
		Lotus Bamboo Pearl Silver Harbour Lake Spring Moon Star Ocean Mountain Riverside Central Corner Urban Orient Phoenix Panda
		Willow Maple Cedar Amber Crystal Velvet Copper Lantern Bridge Station Palace Crown Meadow Island Sunrise Sunset Morning
		Midnight Cloud Rainbow Tiger Crane Peacock Orchid Jasmine Ginger Pepper Olive Lemon Honey Vanilla Saffron Brother's Mama's`)

	// A made-up Latin word is some syllables, each of an onset and a vowel, and then an ending.
	onsets  = strings.Fields("m l s t r b c d n p v k f g h br st tr ch gr j z w fl sk")
	vowels  = strings.Fields("a e o i u a e o i ia ou ei ea y")
	endings = append(strings.Fields("n s r l na ra ton ck no lli nd ria x m berg tte"), "", "", "", "")
	// accents are put on some made-up words, and left off by some who type them.
	accents = [][2]string{{"e", "é"}, {"o", "ø"}, {"u", "ü"}, {"a", "å"}, {"n", "ñ"}, {"o", "ô"}, {"a", "à"}}

	// A style is a mood and a setting.
	moods    = strings.Fields("quiet lively classic modern rustic cosy grand simple playful elegant")
	settings = strings.Fields("garden rooftop courtyard waterside loft cellar arcade lane tower pavilion")
)

// traditionalPairs has some simplified characters, each followed by its traditional form.
const traditionalPairs = "" +
	"华華东東阳陽龙龍兴興宝寶宁寧丰豐云雲长長桥橋园園乐樂锦錦悦悅红紅银銀湾灣阁閣轩軒凤鳳顺順达達贵貴荣榮万萬" +
	"张張刘劉陈陳杨楊赵趙吴吳孙孫马馬罗羅郑鄭谢謝许許韩韓冯馮邓鄧叶葉苏蘇陆陸兰蘭门門楼樓风風鱼魚庆慶爱愛国國" +
	"厅廳饭飯锅鍋馆館烧燒饺餃鲜鮮线線宾賓栈棧务務际際区區广廣场場镇鎮遗遺观觀纪紀态態饮飲货貨饰飾专專卖賣酿釀" +
	"药藥医醫农農贸貿发發体體养養电電书書术術览覽贩販禅禪庙廟剧劇庄莊绿綠湿濕汉漢济濟连連厦廈乌烏鲁魯齐齊"

// placeReadings are how some characters are read in these names, where a dictionary's first reading is another.
var placeReadings = map[rune]string{'重': "chong", '厦': "xia", '长': "chang", '都': "du", '什': "shi", '莞': "guan", '沈': "shen", '曾': "zeng"}
