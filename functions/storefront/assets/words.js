// Everything that the page says. A view has a headline and a sentence; `{n}` stands for a value.

const en = {
  views: {
    loading: ['One moment', ''],
    upcoming: ['Opens soon', 'Enter before the opening to be in the draw. Everyone in it has the same chance, however fast they are.'],
    open: ['On sale now', 'Log in to join the line. This page orders for you when your turn comes.'],
    entering: ['Entering you', 'This can take a few seconds in a crowd.'],
    choosing: ['You have a place', 'Confirm what you want, and this page orders it when your turn comes.'],
    entered: ['You are in the draw', 'Keep this page open. It orders for you when your turn comes.'],
    waiting: ['You are in line', 'Keep this page open. It orders for you when your turn comes.'],
    turn: ['It is your turn', 'Placing your order.'],
    fewer: ['Fewer are left than you chose', 'Order what is left, or wait in case more come back.'],
    paused: ['The sale is paused', 'Nobody loses their place. It goes on by itself.'],
    allHeld: ['All reserved for now', 'Any that are not paid for in time go to the next in line.'],
    soldOut: ['Sold out', 'Every one has been paid for. Thank you for coming.'],
    ended: ['The sale has ended', 'Thank you for coming.'],
    unverified: ['Verify your phone first', 'Each phone number can order once. Verify yours in your shop account, then log in again.'],
    pending: ['It is reserved for you', 'Preparing your order. It is safe even if you leave this page.'],
    unpaid: ['It is yours. Pay to keep it', 'If the time runs out, it goes to the next in line.'],
    overdue: ['The time to pay is over', 'If you have just paid, it will show here in a moment.'],
    paid: ['Paid. Thank you!', 'The shop will take it from here.'],
    expired: ['Your order has expired', 'It was not paid in time. Each phone number can order only once.'],
    cancelled: ['Your order is cancelled', 'Each phone number can order only once.'],
    refund: ['A refund is due to you', 'Your order did not go ahead. The shop will return your payment.'],
  },
  labels: {
    item: 'Item', quantity: 'Quantity', details: 'Details', reviews: 'Reviews',
    sold: '{n} sold', left: '{n} left', about: 'about {n}',
    seconds: '{n} s', minutes: '{n} min', days: '{n} d',
    opensIn: 'Opens in', opensAt: 'Opens at', entrants: 'Entered', place: 'Your place',
    ahead: 'Ahead of you', wait: 'Wait at this pace', payWithin: 'Time to pay',
    order: 'Your order', total: 'Total', orderId: 'Order number', refund: 'Refund due',
    enterDraw: 'Log in and enter the draw', joinLine: 'Log in and join the line',
    logInAgain: 'Log in again', findOrder: 'Log in to see your order',
    confirm: 'Order this at my turn', orderLeft: 'Order {n}', pay: 'Pay now', cancel: 'Cancel order',
    cancelQuestion: 'Cancel this order? You will not be able to order again in this sale.',
    slim: 'Your chance is slim: far more people are ahead of you than there are units.',
    trouble: 'The connection is busy. Trying again by itself; your place is safe.',
  },
};

/** @type {typeof en} */
const zh = {
  views: {
    loading: ['请稍候', ''],
    upcoming: ['即将开售', '开售前报名即可参与抽签。机会人人均等，与手速无关。'],
    open: ['正在抢购', '登录后即可排队，轮到您时本页会自动下单。'],
    entering: ['正在为您报名', '人多时可能需要几秒钟。'],
    choosing: ['您已获得排队资格', '请确认所选商品，轮到您时本页会自动下单。'],
    entered: ['已参与抽签', '请保持本页打开，轮到您时会自动下单。'],
    waiting: ['正在排队', '请保持本页打开，轮到您时会自动下单。'],
    turn: ['轮到您了', '正在为您下单。'],
    fewer: ['剩余数量不足', '您可以购买剩余数量，或等待库存释放。'],
    paused: ['活动已暂停', '排队位置不受影响，恢复后将自动继续。'],
    allHeld: ['暂时已被抢完', '逾期未支付的商品将按排队顺序释放。'],
    soldOut: ['已售罄', '全部商品均已售出，感谢参与。'],
    ended: ['活动已结束', '感谢您的参与。'],
    unverified: ['请先验证手机号', '每个手机号限购一单。请在商城账户中完成验证后重新登录。'],
    pending: ['已为您保留', '正在生成订单，离开本页也不会丢失。'],
    unpaid: ['抢购成功，请尽快支付', '逾期未支付，商品将让给下一位。'],
    overdue: ['支付时间已过', '如果您刚刚完成支付，结果稍后会在此显示。'],
    paid: ['支付成功，感谢购买！', '后续事宜由商城为您处理。'],
    expired: ['订单已过期', '未在时限内支付。每个手机号仅可下单一次。'],
    cancelled: ['订单已取消', '每个手机号仅可下单一次。'],
    refund: ['您有一笔待退款', '订单未能成交，商城将退还您的款项。'],
  },
  labels: {
    item: '规格', quantity: '数量', details: '商品详情', reviews: '用户评价',
    sold: '已售 {n}', left: '剩余 {n}', about: '约 {n}',
    seconds: '{n} 秒', minutes: '{n} 分钟', days: '{n} 天',
    opensIn: '距开售', opensAt: '开售时间', entrants: '报名人数', place: '您的位置',
    ahead: '前方人数', wait: '预计等待', payWithin: '剩余支付时间',
    order: '您的订单', total: '合计', orderId: '订单号', refund: '待退款',
    enterDraw: '登录并参与抽签', joinLine: '登录并排队',
    logInAgain: '重新登录', findOrder: '登录查看订单',
    confirm: '轮到我时自动下单', orderLeft: '购买 {n} 件', pay: '立即支付', cancel: '取消订单',
    cancelQuestion: '确定取消订单吗？取消后无法在本场活动中再次下单。',
    slim: '机会较小：排在您前面的人数远多于商品数量。',
    trouble: '网络繁忙，正在自动重试，您的位置不受影响。',
  },
};

/** @typedef {keyof typeof en.views} ViewName */
/** @typedef {keyof typeof en.labels} Label */

/** The first of the browser's languages that the page speaks. */
export const locale = navigator.languages.find((tag) => /^(zh|en)\b/.test(tag)) ?? 'en';
export const { views, labels } = locale.startsWith('zh') ? zh : en;

/**
 * @param {Label} label
 * @param {number | string} [value]
 */
export function say(label, value = '') {
  return labels[label].replace('{n}', value.toLocaleString(locale));
}
