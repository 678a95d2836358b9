"""The workshop's web page, on which `setup`, `camera teach` and the exhibit's staff are led.

A procedure runs on one thread, and shows one screen after another. The browser only draws each
screen and reports a press, so a reload or a lost connection loses nothing.

screen    a screen as data: its words, its buttons, and the view that draws the rest
page      the screen that is showing, and the rules by which a press is taken
seat      which browser tab has the arm, and whether it is still there
server    the routes, under a secret address
phone     the address and the QR code for a phone
advice    rewords a message's terminal commands as the page's buttons
pictures  the arm, and close views of it, as the browser draws them
arm       holds, stops, drives and releases an arm from the page
web/      the browser's side. Each file in web/views/ draws one kind of screen
"""
