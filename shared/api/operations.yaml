openapi: 3.1.0
info:
  title: flashsale
  version: 0.1.0
  description: >-
    Times are RFC 3339 in UTC, and amounts are integers in the currency's minor unit. Under overload
    any request may also get the gateway's own 429 or 5xx, which has no `code`. After a 5xx or a lost
    answer the outcome is unknown, and sending again is always safe. Answers may gain fields. A stack
    with a CDN answers 403 `wrong_host` to any request that goes round it.
  license: {name: MIT OR Apache-2.0, identifier: MIT OR Apache-2.0}

paths:
  /:
    get:
      summary: A page that lists the sales that are open or to come
      responses:
        '200': {$ref: '#/components/responses/Page'}
        '503': {$ref: '#/components/responses/Page'}

  /s/{sale}:
    parameters: [{$ref: '#/components/parameters/sale'}]
    get:
      summary: The buyer's page, the same for everyone
      description: Case, percent-encoding and punctuation after the id make no difference.
      responses:
        '200': {$ref: '#/components/responses/Page'}
        '404': {$ref: '#/components/responses/Page'}
        '503': {$ref: '#/components/responses/Page'}

  /assets/{version}/{name}:
    parameters:
      - {name: version, in: path, required: true, schema: {type: string}}
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      summary: A script of the page, or its words in one language
      responses:
        '200': {description: The file., content: {text/javascript: {schema: {type: string}}}}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/time:
    get:
      summary: The server's clock, never cached
      responses:
        '200':
          description: The time.
          content: {application/json: {schema: {$ref: '#/components/schemas/ServerTime'}}}

  /api/sales/{sale}:
    parameters: [{$ref: '#/components/parameters/sale'}]
    get:
      summary: The status, the same for everyone and cacheable for 1 s
      responses:
        '200': {description: The status., content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/draw:
    parameters: [{$ref: '#/components/parameters/sale'}]
    get:
      summary: The record of the draw, the same for everyone and cacheable for 1 s
      description: A `first_come` sale has none. The page on fairness says how to check it.
      responses:
        '200': {description: The record., content: {application/json: {schema: {$ref: '#/components/schemas/DrawRecord'}}}}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/draw/{number}:
    parameters:
      - {$ref: '#/components/parameters/sale'}
      - {name: number, in: path, required: true, schema: {type: integer, minimum: 0}}
    get:
      summary: One part of the sealed list, of at most 1 MB, which never changes
      responses:
        '200':
          description: A line `ENTRY_ID ITEM QUANTITY CHANCES` for each entry, in ascending order of id through all parts.
          content: {text/plain: {schema: {type: string}}}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/draw/passed/{number}:
    parameters:
      - {$ref: '#/components/parameters/sale'}
      - {name: number, in: path, required: true, schema: {type: integer, minimum: 0}}
    get:
      summary: One page of the entries that were passed without an order
      description: A page has up to 1,000 lines, and only grows. Page 0 always exists, and any other once it has a line.
      responses:
        '200':
          description: A line `ENTRY_ID REASON` for each. The reason is `blocked` or `withdrawn`, which includes a change of item.
          content: {text/plain: {schema: {type: string}}}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/entry:
    parameters: [{$ref: '#/components/parameters/sale'}]
    post:
      summary: Enter, with a wish or with no body
      description: >-
        Entering again gives the same entry in every state, also to the same account with another
        number, and keeps its wish unless one is sent. While the list is being sealed, which takes
        seconds, a request about an entry that was made before gets 503.
      security: [{shopToken: []}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/EntryRequest'}}}
      responses:
        '200': {$ref: '#/components/responses/Entry'}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '410': {$ref: '#/components/responses/Ended'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '503': {$ref: '#/components/responses/Busy'}
    get:
      summary: The entry
      description: A waiting page has no need of this, since the status and the draw's record tell it where it stands.
      security: [{ticket: []}]
      responses:
        '200': {$ref: '#/components/responses/Entry'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}
    put:
      summary: Change the wish, or enter again after withdrawing
      description: >-
        After the sealing, another item gives up the place for good, and joins that item's latecomers.
        An entry that has an order no longer changes. An entry can be changed 100 times.
      security: [{ticket: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/EntryRequest'}}}
      responses:
        '200': {$ref: '#/components/responses/Entry'}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '410': {$ref: '#/components/responses/Ended'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '503': {$ref: '#/components/responses/Busy'}
    delete:
      summary: Withdraw
      description: After the sealing this gives up the place for good. An order that is being made at that moment stands.
      security: [{ticket: []}]
      responses:
        '200': {$ref: '#/components/responses/Entry'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '410': {$ref: '#/components/responses/Ended'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/turn:
    parameters: [{$ref: '#/components/parameters/sale'}]
    post:
      summary: Ask for an order URL, to buy first come
      description: >-
        There is none before the opening, while paused, or while the item has nothing left. In a draw
        there is none until it has been drawn, nor while anybody waits in the item's line.
      security: [{ticket: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/TurnRequest'}}}
      responses:
        '200': {description: 'An order URL, or when to ask again.', content: {application/json: {schema: {$ref: '#/components/schemas/Turn'}}}}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '410': {$ref: '#/components/responses/Ended'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/orders/{item}/{turn}:
    parameters:
      - {$ref: '#/components/parameters/sale'}
      - {name: item, in: path, required: true, schema: {type: string}}
      - {name: turn, in: path, required: true, schema: {type: string}}
    post:
      summary: Order, at the `order_url` that the turn gave
      description: >-
        The checks run in this order: 413, 401, 403, 400, 429, an existing order, `ended`, `paused`,
        `not_eligible`, `terms_changed`, the line, stock. In a draw it gets `all_held` while anybody waits in the item's
        line. A buyer who waits for `Retry-After` is not limited again by `buyer_interval`.
      security: [{ticket: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/OrderRequest'}}}
      responses:
        '200': {$ref: '#/components/responses/Order', description: The order that this buyer already has.}
        '202': {$ref: '#/components/responses/Order', description: 'A new order, which from now on cannot be lost.'}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '410': {$ref: '#/components/responses/Ended'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/order:
    parameters: [{$ref: '#/components/parameters/sale'}]
    get:
      summary: The buyer's order
      security: [{ticket: []}]
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}
    delete:
      summary: Cancel an unpaid order; repeating this is harmless
      security: [{ticket: []}]
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/payments:
    post:
      summary: The shop's payment callback
      description: Sign it anew and send it again until it gets 200, 400 or 404. A pending order gets 503.
      security: [{webhookSignature: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [type]
              properties:
                type: {type: string, enum: [payment.succeeded, payment.failed, refund.succeeded]}
                data:
                  description: A `payment.failed` needs only `order_id`.
                  anyOf:
                    - $ref: '#/components/schemas/PaymentData'
                    - $ref: '#/components/schemas/RefundData'
      responses:
        '200': {description: It is on record., content: {application/json: {schema: {$ref: '#/components/schemas/CallbackAnswer'}}}}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/login:
    get:
      summary: Begins a login at the OpenID Connect provider, in a stack that has one
      parameters:
        - {name: return_to, in: query, required: true, schema: {type: string}, description: A sale's page.}
        - {name: prompt, in: query, schema: {const: login}, description: Has the provider ask again who it is.}
      responses:
        '303': {$ref: '#/components/responses/Onward'}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Page'}

  /api/login/callback:
    get:
      summary: Where the provider sends a buyer, who goes on to the page with `#token=` or `#error=`
      responses:
        '303': {$ref: '#/components/responses/Onward'}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Page'}

  /api/stripe/checkout:
    get:
      summary: An order's `checkout_url`, in a stack that uses Stripe
      description: It leads to the order's session, or to the sale's page if the order cannot be paid.
      parameters:
        - {name: order, in: query, schema: {type: string}}
        - {name: returned, in: query, schema: {type: string}, description: 'In place of `order`, when Stripe sends a buyer back. The payment is looked up, and they go on to the page.'}
        - {name: language, in: query, schema: {type: string}, description: In place of `Accept-Language`.}
      responses:
        '303': {$ref: '#/components/responses/Onward'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Page'}

  /api/stripe:
    post:
      summary: Where Stripe posts its events, signed with `Stripe-Signature`
      responses:
        '200': {description: 'It is on record, or is of other business.', content: {application/json: {schema: {type: object}}}}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '503': {$ref: '#/components/responses/Busy'}

components:
  securitySchemes:
    shopToken: {type: http, scheme: bearer, bearerFormat: JWT, description: The token from the shop's login.}
    ticket: {type: http, scheme: bearer, description: The ticket from an entry.}
    webhookSignature: {type: apiKey, in: header, name: webhook-signature, description: 'Standard Webhooks, with `webhook-id` and `webhook-timestamp`.'}

  parameters:
    sale: {name: sale, in: path, required: true, schema: {type: string, pattern: '^[a-z0-9-]{1,40}$'}}

  headers:
    RetryAfter: {required: true, schema: {type: integer, minimum: 1}, description: Seconds.}

  responses:
    Onward:
      description: A redirect.
      headers: {Location: {required: true, schema: {type: string}}}
      content: {text/plain: {schema: {type: string}}}
    Page:
      description: A page for a person to read.
      content: {text/html: {schema: {type: string}}}
    Entry:
      description: The entry.
      content: {application/json: {schema: {$ref: '#/components/schemas/Entry'}}}
    Order:
      description: The order.
      content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
    InvalidRequest:
      description: The `detail` names the field.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: invalid_request}}}}}
    Unauthenticated:
      description: The token, ticket or signature is missing, wrong or out of date.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: unauthenticated}}}}}
    Forbidden:
      description: The `detail` names the cause. `not_eligible` is for a buyer who is blocked, lacks a claim, or has won an earlier sale.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {enum: [phone_not_verified, email_not_verified, not_eligible, challenge_failed, invalid_order_url]}}}}}
    NotFound:
      description: There is no such sale, order or document.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {enum: [unknown_sale, no_order, not_found]}}}}}
    Conflict:
      description: Refusals about stock are about the one item. With `all_held`, units may still return.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {enum: [all_held, sold_out, not_enough, terms_changed, entries_not_open, paused, not_cancellable]}}}}}
    Ended:
      description: The sale has ended.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: ended}}}}}
    TooLarge:
      description: The body is over 16 KiB.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: too_large}}}}}
    RateLimited:
      description: The buyer or their address is over its limit.
      headers: {Retry-After: {$ref: '#/components/headers/RetryAfter'}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: rate_limited}}}}}
    Busy:
      description: Overload or a passing fault, which says nothing about stock.
      headers: {Retry-After: {$ref: '#/components/headers/RetryAfter'}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: busy}}}}}
