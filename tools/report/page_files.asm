; The fixed parts of a report's page, as C strings.

global page_markup, page_script

section .rodata
page_markup:
    incbin "tools/report/page.html"
    db 0
page_script:
    incbin "tools/report/page.js"
    db 0
