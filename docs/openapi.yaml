# Generated from shared/api by `UPDATE_OPENAPI=1 cargo test --workspace --test all openapi`.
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

  schemas:
    Admission:
      enum:
      - draw
      - first_come
      type: string
    Beacon:
      properties:
        chain:
          description: The hash of a drand chain.
          pattern: ^[0-9a-f]{64}$
          type: string
        round:
          format: uint64
          minimum: 0
          type:
          - integer
          - 'null'
        signature:
          description: It stays null if the operator had the draw go on without it.
          pattern: ^[0-9a-f]{96}$
          type:
          - string
          - 'null'
      required:
      - chain
      - round
      - signature
      type: object
    CallbackAnswer:
      anyOf:
      - $ref: '#/components/schemas/Order'
      - additionalProperties: false
        type: object
      description: The order as it then stands. Empty if a `payment.failed` names no order.
    Delivery:
      properties:
        city:
          type:
          - string
          - 'null'
        country:
          description: An ISO 3166 code of two letters.
          type:
          - string
          - 'null'
        line1:
          type:
          - string
          - 'null'
        line2:
          type:
          - string
          - 'null'
        name:
          type:
          - string
          - 'null'
        postal_code:
          type:
          - string
          - 'null'
        state:
          type:
          - string
          - 'null'
      required:
      - name
      - line1
      - line2
      - city
      - state
      - postal_code
      - country
      type: object
    DrawRecord:
      description: Bytes are in lower-case hex, and a field is null until it is known.
      properties:
        beacon:
          anyOf:
          - $ref: '#/components/schemas/Beacon'
          - type: 'null'
          description: Null for good if the sale was created without a beacon.
        commitment:
          description: SHA-256 of the bytes of `secret`, shown from the sale's creation.
          pattern: ^[0-9a-f]{64}$
          type: string
        digest:
          description: SHA-256 of the bytes of all `parts`, in order.
          pattern: ^[0-9a-f]{64}$
          type:
          - string
          - 'null'
        drawn_at:
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        entries:
          description: How many lines the list has.
          format: uint32
          minimum: 0
          type:
          - integer
          - 'null'
        lines:
          description: For each item. A check does not need it, since it follows from the list and the seed.
          items:
            $ref: '#/components/schemas/Line'
          type:
          - array
          - 'null'
        parts:
          description: SHA-256 of each part of the list.
          items:
            pattern: ^[0-9a-f]{64}$
            type: string
          type:
          - array
          - 'null'
        passed_over:
          description: How many entries of the list have been passed without an order. It only grows.
          format: uint32
          minimum: 0
          type: integer
        sale:
          pattern: ^[a-z0-9-]{1,40}$
          type: string
        sealed_at:
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        secret:
          pattern: ^[0-9a-f]{64}$
          type:
          - string
          - 'null'
        seed:
          description: SHA-256 of the bytes of `secret`, `digest` and, if there is one, the beacon's `signature`.
          pattern: ^[0-9a-f]{64}$
          type:
          - string
          - 'null'
        state:
          $ref: '#/components/schemas/DrawState'
        version:
          description: Of this format.
          format: uint32
          minimum: 0
          type: integer
      required:
      - version
      - sale
      - state
      - commitment
      - sealed_at
      - entries
      - parts
      - digest
      - beacon
      - secret
      - seed
      - passed_over
      - drawn_at
      - lines
      type: object
    DrawState:
      enum:
      - collecting
      - sealed
      - drawn
      type: string
    Entry:
      description: Nothing in it tells of the place before the draw.
      properties:
        arrived_at:
          description: When a latecomer joined the item's line, behind the draw.
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        chances:
          description: How many tries the draw gives it at a good place.
          format: uint8
          maximum: 255
          minimum: 0
          type: integer
        entry_id:
          description: Its name in the public list.
          pattern: ^[0-9a-f]{32}$
          type: string
        in_draw:
          description: Whether the wish is in the draw's list, or is sure to be.
          type: boolean
        place:
          description: From 0 in the item's line, and null until the draw. A latecomer's is an estimate.
          format: uint32
          minimum: 0
          type:
          - integer
          - 'null'
        state:
          $ref: '#/components/schemas/EntryState'
        ticket:
          description: Authorizes the buyer's other requests, until a week after the end.
          type: string
        wish:
          anyOf:
          - $ref: '#/components/schemas/Wish'
          - type: 'null'
      required:
      - ticket
      - entry_id
      - wish
      - state
      - place
      - in_draw
      - chances
      - arrived_at
      type: object
    EntryRequest:
      description: A wish. A first entry may leave it out.
      properties:
        challenge:
          description: What the widget gave for a solved challenge. A first entry needs it if the status says so.
          type:
          - string
          - 'null'
        item:
          type:
          - string
          - 'null'
        keep_wish:
          description: If true, the wish is ignored where the entry has one, which another device may have made.
          type:
          - boolean
          - 'null'
        language:
          description: The buyer's language tag, for mail. If it is left out, `Accept-Language` says.
          type:
          - string
          - 'null'
        quantity:
          description: Up to how many; 1 if left out. After the sealing it can only fall, and a higher one is ignored.
          format: uint32
          maximum: 20
          minimum: 1
          type:
          - integer
          - 'null'
      type: object
    EntryState:
      description: |-
        `entered` is not yet drawn, or has no wish. `waiting` stands in a line, and `served` has an order.
        `excluded` has been blocked, or has been found to have won an earlier sale.
      enum:
      - entered
      - waiting
      - served
      - withdrawn
      - excluded
      type: string
    Identity:
      description: 'What a sale tells buyers apart by: a verified phone, a verified address, or the account alone.'
      enum:
      - phone
      - email
      - account
      type: string
    ItemStatus:
      properties:
        admitted:
          description: |-
            How many places of its line have been passed. Once a `first_come` sale has opened it is
            4294967295.
          format: uint32
          minimum: 0
          type: integer
        id:
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$
          type: string
        left:
          format: uint32
          minimum: 0
          type: integer
        name:
          type: string
        per_second:
          description: How many places were passed in the last second.
          format: uint32
          minimum: 0
          type: integer
        price:
          format: uint64
          minimum: 0
          type: integer
        reached_arrival:
          description: |-
            The same for a latecomer's `arrived_at`. One whose entry was slow to be written is served a
            moment after this has passed them.
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        reached_score:
          description: Every entry of the draw whose score is at most this has been served, or is being served.
          pattern: ^[0-9a-f]{64}$
          type:
          - string
          - 'null'
        sold_out:
          description: Nothing is left, and no order can return any.
          type: boolean
        stock:
          format: uint32
          minimum: 0
          type: integer
        waiting:
          description: How many are still in its line. The latecomers among them are an estimate.
          format: uint32
          minimum: 0
          type: integer
      required:
      - id
      - name
      - price
      - stock
      - left
      - sold_out
      - admitted
      - per_second
      - waiting
      - reached_score
      - reached_arrival
      type: object
    Line:
      properties:
        item:
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$
          type: string
        length:
          format: uint32
          minimum: 0
          type: integer
        quantiles:
          description: |-
            From the first place to the last, ever further apart. An entry's place can be estimated from
            the two on either side of its score.
          items:
            $ref: '#/components/schemas/Quantile'
          type: array
      required:
      - item
      - length
      - quantiles
      type: object
    LineStatus:
      properties:
        as_of:
          format: date-time
          pattern: Z$
          type: string
        digest:
          description: The digest of the sealed list, as in the draw's record.
          pattern: ^[0-9a-f]{64}$
          type:
          - string
          - 'null'
        draw_state:
          anyOf:
          - $ref: '#/components/schemas/DrawState'
          - type: 'null'
          description: The `state` of the draw's record. Null if the sale has none.
        drawn:
          description: How many are in the draw, or entered before a `first_come` sale opened. Null until it sells.
          format: uint32
          minimum: 0
          type:
          - integer
          - 'null'
        entered:
          description: Above 200 entries a second it is sampled, until the sealing counts exactly.
          format: uint32
          minimum: 0
          type: integer
        most_per_second:
          description: The fastest that an item's line is served.
          format: uint32
          minimum: 0
          type: integer
        without_wish:
          description: How many of those have never sent a wish.
          format: uint32
          minimum: 0
          type: integer
      required:
      - entered
      - without_wish
      - drawn
      - draw_state
      - digest
      - most_per_second
      - as_of
      type: object
    Order:
      properties:
        amount:
          format: uint64
          minimum: 0
          type: integer
        checkout_url:
          description: Null unless unpaid.
          type:
          - string
          - 'null'
        created_at:
          format: date-time
          pattern: Z$
          type: string
        currency:
          type: string
        declined_at:
          description: When a payment last failed. Null unless unpaid.
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        id:
          pattern: ^[a-z0-9-]{1,40}_[0-9a-f]{24}$
          type: string
        item:
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$
          type: string
        paid_at:
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        partial_refunds:
          description: Refunds that left a part of their payment with the shop.
          items:
            $ref: '#/components/schemas/PartialRefund'
          type: array
        pay_by:
          description: Null while pending. An unpaid order expires `pay_grace` after it.
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        payment_id:
          type:
          - string
          - 'null'
        quantity:
          format: uint32
          minimum: 1
          type: integer
        refunds_due:
          description: The payments that the shop does not keep. Each stays here once it has been refunded.
          items:
            $ref: '#/components/schemas/Refund'
          type: array
        sale:
          pattern: ^[a-z0-9-]{1,40}$
          type: string
        state:
          $ref: '#/components/schemas/OrderState'
      required:
      - id
      - sale
      - item
      - quantity
      - amount
      - currency
      - state
      - created_at
      - pay_by
      - checkout_url
      - payment_id
      - paid_at
      - declined_at
      - refunds_due
      - partial_refunds
      type: object
    OrderRequest:
      properties:
        amount:
          description: The total that the buyer saw. If the order's would differ, it gets `terms_changed`.
          format: uint64
          minimum: 0
          type:
          - integer
          - 'null'
        currency:
          description: The same for the currency.
          type:
          - string
          - 'null'
        quantity:
          format: uint32
          maximum: 20
          minimum: 1
          type: integer
      required:
      - quantity
      type: object
    OrderState:
      enum:
      - pending
      - unpaid
      - paid
      - expired
      - cancelled
      type: string
    PartialRefund:
      properties:
        amount:
          format: uint64
          minimum: 0
          type: integer
        payment_id:
          type: string
        refund_id:
          type: string
        refunded_at:
          format: date-time
          pattern: Z$
          type: string
      required:
      - payment_id
      - refund_id
      - amount
      - refunded_at
      type: object
    PaymentData:
      description: The `data` of a `payment.succeeded`.
      properties:
        amount:
          format: uint64
          minimum: 0
          type: integer
        currency:
          type: string
        order_id:
          type: string
        payment_id:
          maxLength: 255
          minLength: 1
          type: string
      required:
      - order_id
      - payment_id
      - amount
      - currency
      type: object
    Problem:
      description: An RFC 9457 problem document.
      properties:
        code:
          description: What a program goes by.
          type: string
        detail:
          description: The cause, for a person.
          type: string
        status:
          format: uint16
          maximum: 65535
          minimum: 0
          type: integer
        title:
          type: string
        type:
          type: string
      required:
      - type
      - title
      - status
      - code
      - detail
      type: object
    Quantile:
      properties:
        place:
          format: uint32
          minimum: 0
          type: integer
        score:
          description: The first eight bytes of the score at that place.
          pattern: ^[0-9a-f]{16}$
          type: string
      required:
      - place
      - score
      type: object
    Refund:
      properties:
        amount:
          format: uint64
          minimum: 0
          type: integer
        currency:
          type: string
        payment_id:
          type: string
        reason:
          $ref: '#/components/schemas/RefundReason'
        refund_id:
          description: Null while it is still due, as is the next.
          type:
          - string
          - 'null'
        refunded_at:
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
      required:
      - payment_id
      - amount
      - currency
      - reason
      - refund_id
      - refunded_at
      type: object
    RefundData:
      description: The `data` of a `refund.succeeded`.
      properties:
        amount:
          description: All that is left of the payment, if it is left out.
          format: uint64
          minimum: 1
          type:
          - integer
          - 'null'
        order_id:
          type: string
        payment_id:
          maxLength: 255
          minLength: 1
          type: string
        refund_id:
          maxLength: 255
          minLength: 1
          type: string
      required:
      - order_id
      - payment_id
      - refund_id
      type: object
    RefundReason:
      enum:
      - too_late
      - already_paid
      - wrong_amount
      - cancelled
      type: string
    SaleState:
      description: The first of these that holds.
      enum:
      - ended
      - paused
      - upcoming
      - open
      - all_held
      - sold_out
      type: string
    ServerTime:
      properties:
        now_ms:
          description: Milliseconds since 1970.
          format: int64
          type: integer
      required:
      - now_ms
      type: object
    ShopOrder:
      description: An order with its buyer, as events and exports have it.
      properties:
        amount:
          format: uint64
          minimum: 0
          type: integer
        checkout_url:
          description: Null unless unpaid.
          type:
          - string
          - 'null'
        created_at:
          format: date-time
          pattern: Z$
          type: string
        currency:
          type: string
        declined_at:
          description: When a payment last failed. Null unless unpaid.
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: Null unless it was paid through a checkout that passes the address on.
        email:
          description: The same for an address, which is as they gave it.
          type:
          - string
          - 'null'
        id:
          pattern: ^[a-z0-9-]{1,40}_[0-9a-f]{24}$
          type: string
        item:
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$
          type: string
        paid_at:
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        partial_refunds:
          description: Refunds that left a part of their payment with the shop.
          items:
            $ref: '#/components/schemas/PartialRefund'
          type: array
        pay_by:
          description: Null while pending. An unpaid order expires `pay_grace` after it.
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        payment_id:
          type:
          - string
          - 'null'
        phone:
          description: Null unless the buyer entered with a phone.
          type:
          - string
          - 'null'
        quantity:
          format: uint32
          minimum: 1
          type: integer
        refunds_due:
          description: The payments that the shop does not keep. Each stays here once it has been refunded.
          items:
            $ref: '#/components/schemas/Refund'
          type: array
        sale:
          pattern: ^[a-z0-9-]{1,40}$
          type: string
        state:
          $ref: '#/components/schemas/OrderState'
        sub:
          description: Null once purged, as are the next three.
          type:
          - string
          - 'null'
        version:
          description: Each change raises it.
          format: uint64
          minimum: 0
          type: integer
      required:
      - id
      - sale
      - item
      - quantity
      - amount
      - currency
      - state
      - created_at
      - pay_by
      - checkout_url
      - payment_id
      - paid_at
      - declined_at
      - refunds_due
      - partial_refunds
      - sub
      - phone
      - email
      - delivery
      - version
      type: object
    Status:
      properties:
        admission:
          $ref: '#/components/schemas/Admission'
        challenge:
          description: Whether a first entry needs a solved challenge.
          type: boolean
        currency:
          type: string
        decimals:
          description: How many decimal places the currency's major unit has.
          format: uint32
          minimum: 0
          type: integer
        ends_at:
          format: date-time
          pattern: Z$
          type: string
        entries_open_at:
          description: No first entry is taken before it.
          format: date-time
          pattern: Z$
          type:
          - string
          - 'null'
        id:
          pattern: ^[a-z0-9-]{1,40}$
          type: string
        identity:
          $ref: '#/components/schemas/Identity'
          description: What buyers are told apart by.
        items:
          items:
            $ref: '#/components/schemas/ItemStatus'
          type: array
        line:
          $ref: '#/components/schemas/LineStatus'
        max_per_buyer:
          format: uint32
          minimum: 0
          type: integer
        notice:
          description: What the shop has to tell everybody just now.
          type:
          - string
          - 'null'
        pay_within_seconds:
          description: How long a new order has to be paid.
          format: int64
          type: integer
        starts_at:
          format: date-time
          pattern: Z$
          type: string
        state:
          $ref: '#/components/schemas/SaleState'
          description: |-
            It lags by at most 5 s at the origin, except that the end, and the opening of a `first_come`
            sale, do not lag. A draw is `upcoming` until it has been drawn.
        title:
          type: string
        translations:
          additionalProperties:
            $ref: '#/components/schemas/TranslatedText'
          description: By language tag.
          type: object
      required:
      - id
      - title
      - notice
      - translations
      - state
      - admission
      - identity
      - challenge
      - entries_open_at
      - starts_at
      - ends_at
      - currency
      - decimals
      - max_per_buyer
      - pay_within_seconds
      - items
      - line
      type: object
    TranslatedText:
      description: Whatever it lacks is shown as the sale has it.
      properties:
        items:
          additionalProperties:
            type: string
          description: Names, by the item's id.
          type: object
        notice:
          type:
          - string
          - 'null'
        title:
          type:
          - string
          - 'null'
      required:
      - title
      - notice
      - items
      type: object
    Turn:
      properties:
        order_url:
          description: A path that works for this buyer, item and sale.
          type:
          - string
          - 'null'
        retry_after_ms:
          description: When to ask again, if there is no URL.
          format: uint32
          maximum: 30000
          minimum: 1
          type:
          - integer
          - 'null'
      required:
      - order_url
      type: object
    TurnRequest:
      properties:
        item:
          type: string
      required:
      - item
      type: object
    Wish:
      description: An item, and up to how many of it.
      properties:
        item:
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$
          type: string
        quantity:
          format: uint32
          maximum: 20
          minimum: 1
          type: integer
      required:
      - item
      - quantity
      type: object
